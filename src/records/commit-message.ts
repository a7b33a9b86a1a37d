import type { Author, Commit } from "../ports/git-engine.ts";
import { inertMessage, inertText, inertTitle } from "../text/inert.ts";
import { head, oneLine, printable, wrap } from "../text/plain.ts";
import { splitTrailers } from "./split-trailers.ts";
import type { ShapeContext, Style } from "./style.ts";
import { type Trailers, writeTrailers } from "./trailers.ts";

type MessageStyle = Pick<Style, "shape" | "signOff"> & { author: Author };

/** The message of a commit that everyline writes. Only one that carries out work has `trailers`. */
export function commitMessage(
  style: MessageStyle,
  about: ShapeContext,
  { subject, account = "", credits = [] }: { subject: string; account?: string; credits?: readonly string[] },
  trailers?: Trailers,
): string {
  const paragraphs = [inertTitle(subject), about.task.confidential ? "" : paragraph(account)];
  // A title that ends in "fix" and an account that starts with "#12" are harmless only apart.
  const text = inertText(paragraphs.filter(Boolean).join("\n\n"));
  return finish(style, about, { text, prose: text, credits }, trailers);
}

/** A source commit's own message, less the words that would close an issue or command a bot a second time. */
export function pickMessage(
  style: MessageStyle,
  about: ShapeContext,
  { id, message }: Commit,
  trailers?: Trailers,
): string {
  return finish(style, about, { text: inertMessage(message).trim(), credits: [pickedLine(id)] }, trailers);
}

/** The lines by which an adapted commit names its source and that source's authors. */
export function creditsFor(commits: readonly Commit[]): string[] {
  const authors = commits.flatMap(({ author }) =>
    author ? `Co-authored-by: ${oneLine(`${author.name} <${author.email}>`)}` : [],
  );
  return [...commits.map(({ id }) => pickedLine(id)), ...new Set(authors)];
}

function pickedLine(id: string): string {
  return `(cherry picked from commit ${id})`;
}

function finish(
  { shape, signOff, author }: MessageStyle,
  about: ShapeContext,
  { text, prose, credits }: { text: string; prose?: string; credits: readonly string[] },
  work?: Trailers,
): string {
  const shaped = splitTrailers(shape.commitMessage ? printable(shape.commitMessage(text, about)).trim() : text, prose);
  // Git reads trailers from the last paragraph only, so all of them must share it.
  const trailers = [
    ...shaped.trailers,
    ...credits,
    ...(work ? writeTrailers(about.task.id, about.target.branch, work) : []),
  ];
  const signature = `Signed-off-by: ${author.name} <${author.email}>`;
  if (signOff && !trailers.includes(signature)) trailers.push(signature);
  return `${[shaped.body, trailers.join("\n")].filter(Boolean).join("\n\n")}\n`;
}

/** The agent's account as `commitMessage` stored it, for an attempt that has the commit and not the agent. */
export function accountIn({ message, trailers }: { message: string; trailers: Trailers }): string {
  if (trailers.picked) return "";
  const [text = ""] = message.split(/^Everyline-Task: /m);
  // What is left of the last paragraph is other trailers, if anything.
  return oneLine(text.split("\n\n").slice(1, -1).join(" ")).replaceAll("\u200b", "");
}

function paragraph(account: string): string {
  // Git ends a message at a line of dashes, and a rebase drops a line that starts with a hash.
  return inertText(wrap(head(oneLine(account), 2000), 72)).replace(/^(?=---|#)/gm, " ");
}
