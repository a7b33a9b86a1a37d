import { type EventOf, type Proof, sameLine, type Work } from "./events.ts";
import type { Card } from "./state.ts";

const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/** A hand-in accounts for each target once, and has evidence for each that it changed. */
export function handInProblem(card: Card, { work, unchanged }: EventOf<"handed-in">): string | undefined {
  if (work.length === 0) return "Nothing was changed, so there is no commit. If that is right, park the card.";
  const lines = [...card.work.filter(({ merged }) => merged), ...work, ...unchanged];
  const { targets } = card.task;
  if (lines.length !== targets.length || !targets.every((target) => lines.some((line) => sameLine(line, target)))) {
    return "A hand-in accounts for each of the card's targets, once.";
  }
  const unexplained = unchanged.find(({ reason }) => !reason.trim());
  if (unexplained) return `${unexplained.branch} is unchanged, and no reason was given.`;
  return work.map((line) => proofProblem(card, line)).find(Boolean);
}

export function proofProblem({ waiver }: Card, work: Work & { proof?: Proof }): string | undefined {
  const { branch, commit, proof } = work;
  if (!OBJECT_ID.test(commit)) return `The work on ${branch} has no commit.`;
  if (!proof?.command?.trim()) return `No command was run on ${branch}.`;
  if (proof.result !== "passed") return `The command did not pass on ${branch}.`;
  if (waiver !== undefined) return undefined;
  if (!proof.controlBreak?.command?.trim())
    return `The work on ${branch} has no control break, and the card has no waiver.`;
  return proof.controlBreak.result === "failed" ? undefined : `The control break did not fail on ${branch}.`;
}
