import { inertText, inertTitle } from "../text/inert.ts";
import { head, oneLine, printable, wrap } from "../text/plain.ts";
import type { ShapeContext, Style } from "./style.ts";
import { type Trailers, writeTrailers } from "./trailers.ts";

export function commitMessage({ shape, signOff, author }: Style, about: ShapeContext, account: string, work: Trailers) {
  const { task, target } = about;
  const paragraphs = [inertTitle(task.title), task.confidential ? "" : paragraph(account)];
  const text = paragraphs.filter(Boolean).join("\n\n");
  const trailers = writeTrailers(task.id, target.branch, work);
  if (signOff) trailers.push(`Signed-off-by: ${author.name} <${author.email}>`);
  return `${printable(shape.commitMessage?.(text, about) ?? text).trim()}\n\n${trailers.join("\n")}\n`;
}

/** The agent's account as `commitMessage` stored it, for an attempt that finds the commit but no pull request. */
export function accountIn(message: string): string {
  const [text = ""] = message.split(/^Everyline-Task: /m);
  return oneLine(text.split("\n\n").slice(1).join(" ")).replaceAll("\u200b", "");
}

function paragraph(account: string): string {
  // Git ends a message at a line of dashes, and a rebase drops a line that starts with a hash.
  return inertText(wrap(head(oneLine(account), 2000), 72)).replace(/^(?=---|#)/gm, " ");
}
