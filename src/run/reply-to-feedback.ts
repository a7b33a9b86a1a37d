import { messageOf } from "../errors.ts";
import type { Remotes } from "../pipeline/remotes.ts";
import { checkIn, commentId, markOfId } from "../plan/feedback.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import type { PullRequestComment, ReviewComment } from "../ports/git-host.ts";
import { CHECK_TRIES, marksCarriedOut, marksNoted, ownLogin, triesOf, withNote } from "../records/replies.ts";
import { pullRequestOf, type Report, type TargetReport } from "../records/report.ts";
import { code, prose } from "../text/inert.ts";
import { head } from "../text/plain.ts";

interface Reply {
  body: string;
  replyTo?: ReviewComment;
}

/** What the pull request shows, and what this run did to it. */
interface Discussion {
  target: PlanTarget;
  outcome: TargetReport;
  reviewComments: readonly ReviewComment[];
  done: readonly string[];
  answered: readonly string[];
  tried: readonly string[];
  /** The agent's sentence on this run's revision, as inert Markdown. */
  sentence?: string;
}

/**
 * Tells reviewers what became of their feedback. It goes by what each pull request records, so a reply that one run
 * could not write is written by the next. Gives a warning for each pull request where that happened.
 */
export async function replyToFeedback({ host, secrets }: Remotes, plan: Plan, report: Report): Promise<string[]> {
  const warnings: string[] = [];
  for (const [i, outcome] of report.targets.entries()) {
    const target = plan.targets[i] as PlanTarget;
    const pullRequest = pullRequestOf(outcome);
    if (pullRequest?.state !== "open" || !host.addComment || !host.listComments) continue;
    const done = marksCarriedOut(pullRequest);
    if (!target.feedbackById && !done.some((mark) => mark.startsWith("id-"))) continue;
    try {
      const [comments, reviewComments = [], login] = await Promise.all([
        host.listComments(pullRequest),
        host.listReviewComments?.(pullRequest),
        ownLogin(host, pullRequest),
      ]);
      const all: PullRequestComment[] = [...comments, ...reviewComments];
      const [answered, tried] = [marksNoted("answered", all, login), marksNoted("tried", all, login)];
      const revision = outcome.status === "opened" && !plan.task.confidential ? outcome.revision : undefined;
      const sentence = revision && prose(head(await secrets.mask(revision), 500));
      const discussion = { target, outcome, reviewComments, done, answered, tried, sentence };
      for (const reply of [...toReviewers(discussion), ...aboutChecks(discussion)]) {
        await host.addComment(pullRequest, reply);
      }
    } catch (error) {
      warnings.push(`A reply on ${pullRequest.url} could not be written: ${await secrets.mask(messageOf(error))}`);
    }
  }
  return warnings;
}

/** One reply in each thread, and one comment for all the reviews that have none. */
function toReviewers({ target, outcome, reviewComments, done, answered, sentence }: Discussion): Reply[] {
  if (outcome.status !== "opened") return [];
  const markOf = ({ id }: ReviewComment) => markOfId(commentId(id));
  const due = reviewComments.filter((comment) => done.includes(markOf(comment)) && !answered.includes(markOf(comment)));
  return [...new Set(due.map(({ thread }) => thread))].map((thread) => {
    const comments = due.filter((comment) => comment.thread === thread);
    // The sentence is about this run's feedback, and not about that of a run which died before it could reply.
    const isFresh = comments.some((comment) => target.feedbackById?.some(({ id }) => id === commentId(comment.id)));
    const text = `See ${outcome.commit}.${isFresh && sentence ? ` ${sentence}` : ""}`;
    return { body: withNote("answered", comments.map(markOf), text), ...(thread && { replyTo: comments[0] }) };
  });
}

/** A revision for a check speaks for itself. A comment is needed only where it failed, or was the last. */
function aboutChecks({ target, outcome, done, answered, tried }: Discussion): Reply[] {
  const wasRejected = outcome.status === "failed" && !outcome.error.retryable && outcome.keptAt !== undefined;
  return (target.feedbackById ?? []).flatMap(({ id }) => {
    const [check, mark] = [checkIn(id), markOfId(id)];
    if (!check) return [];
    const tries = triesOf(check.name, [...done, ...tried]);
    const name = code(check.name);
    if (wasRejected && !done.includes(mark) && tries < CHECK_TRIES) {
      const ending = tries + 1 === CHECK_TRIES ? " everyline gives it up: it needs a person." : "";
      const text = `Try ${tries + 1} of ${CHECK_TRIES} at the check ${name} failed (${code(outcome.error.code)}), and nothing was pushed.`;
      return { body: withNote("tried", [mark], text + ending) };
    }
    const isLast = tries >= CHECK_TRIES && done.findLast((other) => triesOf(check.name, [other])) === mark;
    if (outcome.status !== "opened" || !isLast || answered.includes(mark)) return [];
    const text = `${outcome.commit} is the last of ${CHECK_TRIES} tries at the check ${name}. If it fails again, everyline gives it up: it needs a person.`;
    return { body: withNote("answered", [mark], text) };
  });
}
