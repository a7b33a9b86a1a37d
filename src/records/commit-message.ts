import type { Author } from "../ports/git-engine.ts";
import { inertText, inertTitle } from "../text/inert.ts";
import { head, oneLine, printable, wrap } from "../text/plain.ts";
import { splitTrailers } from "./split-trailers.ts";
import type { ShapeContext, Style } from "./style.ts";
import { type Trailers, writeTrailers } from "./trailers.ts";

export function commitMessage(
  { shape, signOff, author }: Pick<Style, "shape" | "signOff"> & { author: Author },
  about: ShapeContext,
  account: string,
  work: Trailers,
) {
  const { task, target } = about;
  const paragraphs = [inertTitle(task.title), task.confidential ? "" : paragraph(account)];
  // A title that ends in "fix" and an account that starts with "#12" are harmless only apart.
  const text = inertText(paragraphs.filter(Boolean).join("\n\n"));
  const shaped = splitTrailers(printable(shape.commitMessage?.(text, about) ?? text).trim(), text);
  // Git reads trailers from the last paragraph only, so the shape's and ours must share it.
  const trailers = [...shaped.trailers, ...writeTrailers(task.id, target.branch, work)];
  const signature = `Signed-off-by: ${author.name} <${author.email}>`;
  if (signOff && !trailers.includes(signature)) trailers.push(signature);
  return `${shaped.body}\n\n${trailers.join("\n")}\n`;
}

/** The agent's account as `commitMessage` stored it, for an attempt that finds the commit but no pull request. */
export function accountIn(message: string): string {
  const [text = ""] = message.split(/^Everyline-Task: /m);
  // What is left of the last paragraph is the shape's trailers, if anything.
  return oneLine(text.split("\n\n").slice(1, -1).join(" ")).replaceAll("\u200b", "");
}

function paragraph(account: string): string {
  // Git ends a message at a line of dashes, and a rebase drops a line that starts with a hash.
  return inertText(wrap(head(oneLine(account), 2000), 72)).replace(/^(?=---|#)/gm, " ");
}
