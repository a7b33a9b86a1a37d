// Each comment that everyline writes about feedback starts with a hidden note. Later runs read it, so it is a stored format.
import { checkPrefix } from "../plan/feedback.ts";
import type { GitHost, PullRequest, PullRequestComment } from "../ports/git-host.ts";
import { readBody } from "./body.ts";

/** How many revisions one failing check, or one comment, gets on one pull request. */
export const TRIES = 3;

/** `answered` feedback is carried out. For `tried` feedback, a revision failed and left no commit to show for it. */
type Kind = "answered" | "tried";

export function withNote(kind: Kind, marks: readonly string[], text: string): string {
  return `<!-- everyline:${kind} ${marks.join(" ")} -->\n${text}`;
}

/** The marks in notes of one kind. Anyone can write a note, so only those by `login` count, where that is known. */
export function marksNoted(kind: Kind, comments: readonly PullRequestComment[], login?: string): string[] {
  const note = new RegExp(`^<!-- everyline:${kind} ([\\w -]+) -->`);
  return comments.flatMap(
    ({ author, body }) => ((!login || author === login) && note.exec(body)?.[1]?.split(" ")) || [],
  );
}

/** Where the host will not say whose token it is, as for an app, everyline is whoever opened the pull request. */
export async function ownLogin(host: GitHost, { repository, author }: PullRequest): Promise<string | undefined> {
  return (await host.currentUser?.(repository))?.login ?? author;
}

/** The marks of all that the pull request has carried out. */
export function marksCarriedOut({ body }: PullRequest): string[] {
  return readBody(body)?.record.done ?? [];
}

/** `marks` are those carried out and those tried. */
export function triesOf(check: string, marks: readonly string[]): number {
  const prefix = checkPrefix(check);
  return marks.filter((mark) => mark.startsWith(prefix)).length;
}

/** A comment is done with its first revision that is pushed, so only the rejected ones count. */
export function rejectionsOf(mark: string, tried: readonly string[]): number {
  return tried.filter((other) => other === mark).length;
}
