import type { Issue } from "../errors.ts";
import { byteLength, fields, list, optional, text } from "../input/fields.ts";
import { parse, refuseIfAny } from "../input/parse.ts";
import { LIMITS } from "../task/limits.ts";
import { branchName, lineKey, repositoryId } from "../task/names.ts";
import type { Target } from "../task/types.ts";
import { feedbackMark } from "./feedback.ts";
import type { Feedback, PlanOptions } from "./types.ts";

export const feedbackText = text(LIMITS.feedback).trim();
export const feedbackId = text(1024).trim();

const optionsSchema = fields({
  feedback: optional(
    list(
      fields({ repository: repositoryId, branch: branchName, text: feedbackText, id: optional(feedbackId) }),
      LIMITS.targets * LIMITS.entries,
    ),
  ),
  instructions: optional(text(LIMITS.hostInstructions).trim()),
});

export function feedbackPastLimit(texts: readonly string[], path: Issue["path"]): Issue[] {
  const bytes = texts.reduce((sum, text) => sum + byteLength(text), 0);
  if (bytes <= LIMITS.feedback) return [];
  return [{ path, message: `must have at most ${LIMITS.feedback / 1024} KiB of feedback in all` }];
}

/** The host's text, and each target's feedback under its `lineKey`. A request that is repeated counts once. */
export function readOptions(options: PlanOptions | undefined, targets: readonly Target[]) {
  const { feedback = [], instructions } = parse(optionsSchema, options ?? {}, "invalid-options", "options");
  const requests = new Map(
    targets.map(({ repository, branch }) => [lineKey(repository, branch), new Map<string, Feedback>()]),
  );
  const issues: Issue[] = [];
  for (const [i, request] of feedback.entries()) {
    const { repository, branch } = request;
    const texts = requests.get(lineKey(repository, branch))?.set(feedbackMark(request), request);
    const complain = (problem: string) =>
      issues.push({ path: ["feedback", i], message: `${branch} of ${repository} ${problem}` });
    if (!texts) complain("is not a target of this task");
    else if (texts.size > LIMITS.entries) complain(`has more than ${LIMITS.entries} requests`);
  }
  issues.push(
    ...feedbackPastLimit(
      [...requests.values()].flatMap((texts) => [...texts.values()].map(({ text }) => text)),
      ["feedback"],
    ),
  );
  refuseIfAny("invalid-options", "options", issues);
  return { requests, instructions };
}
