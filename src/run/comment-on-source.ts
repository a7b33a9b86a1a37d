import { messageOf } from "../errors.ts";
import type { Remotes } from "../pipeline/remotes.ts";
import type { Plan } from "../plan/types.ts";
import type { GitHost } from "../ports/git-host.ts";
import type { PullRequestComment } from "../ports/host-facts.ts";
import type { Report } from "../records/report.ts";
import { markdownItem } from "./markdown-report.ts";

const MARK = "<!-- everyline:backports -->";
/** Splits a comment before each line's item, and captures the line's name. */
const ITEM = /^- \S+ (`[^`\n]+`):/;

/**
 * Keeps one comment on the source's pull request, with every line's outcome. Lines that this run did not cover keep
 * what an earlier run wrote. Gives a warning if the comment cannot be written.
 */
export async function commentOnSource(
  { host, secrets }: Remotes,
  { task }: Plan,
  report: Report,
): Promise<string | undefined> {
  const { repository, pullRequest } = task.source ?? {};
  if (!repository || !pullRequest || !host.listComments || !host.addComment || !host.editComment) return undefined;
  // The comment's readers may have no right to know of another repository.
  const targets = report.targets.filter((target) => target.repository === repository);
  if (targets.length === 0) return undefined;
  try {
    const original = { repository, id: pullRequest.id };
    const [comments, me] = await Promise.all([host.listComments(original), host.currentUser?.(repository)]);
    const marked = comments.filter(({ body }) => body.startsWith(MARK));
    const existing = await ownComment(host, repository, marked, me?.login);

    const earlier = (existing?.body ?? "").replaceAll("\r\n", "\n").split(/^(?=- )/m);
    const items = [...earlier, ...targets.map((target) => markdownItem(target, task))];
    const byLine = new Map(
      items.flatMap((item) => (ITEM.test(item) ? [[item.match(ITEM)?.[1], item.trimEnd()] as const] : [])),
    );
    const body = secrets.redact(`${MARK}\n### Backports\n\n${[...byLine.values()].join("\n")}`);
    if (!existing) await host.addComment(original, { body });
    else if (existing.body.replaceAll("\r\n", "\n").trim() !== body)
      await host.editComment(original, { id: existing.id, body });
    return undefined;
  } catch (error) {
    return `The comment on ${pullRequest.url} may be out of date: ${await secrets.mask(messageOf(error))}`;
  }
}

/** Anyone can write our mark. Where the host won't say whose token this is, a writer's or a bot's comment is taken for ours. */
async function ownComment(host: GitHost, repository: string, marked: PullRequestComment[], login?: string) {
  for (const comment of marked) {
    const user = comment.author;
    const isOurs = login
      ? user === login
      : user.endsWith("[bot]") || ((await host.canWrite?.({ repository, user })) ?? true);
    if (isOurs) return comment;
  }
  return undefined;
}
