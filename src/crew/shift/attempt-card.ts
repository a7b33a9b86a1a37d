import { EverylineError } from "../../errors.ts";
import type { Batch } from "../../pipeline/batch.ts";
import { checkAdapters } from "../../pipeline/check-adapters.ts";
import { checkRules } from "../../pipeline/check-rules.ts";
import { implement } from "../../pipeline/implement.ts";
import type { Change } from "../../pipeline/job.ts";
import { safeError } from "../../pipeline/outcome.ts";
import type { Plan } from "../../plan/types.ts";
import { lineOf } from "../../task/line.ts";
import { type Assignment, asReason } from "../work/assignment.ts";
import { checkOutAttempt } from "../work/check-out.ts";
import { abandonedFolders } from "../work/earlier-attempts.ts";
import { handIn, type Unchanged } from "../work/hand-in.ts";
import { crewInstructions, recordNotes } from "./agent-notes.ts";
import { costRecorder } from "./record-costs.ts";
import { retryTemporary, type Shift } from "./shift.ts";
/** Why an attempt failed. A temporary failure may be the same for any card, so the worker pauses after it. */
export interface AttemptFailure {
  reason: string;
  temporary?: boolean;
}

/**
 * One attempt at a claimed card: the pipeline from check out to push, in one agent session. The pull request follows
 * once another member has verified the work. The card ends handed in or parked, unless this gives a failure.
 */
export async function attemptCard(shift: Shift, assignment: Assignment): Promise<AttemptFailure | undefined> {
  const { context, plan, card, record } = assignment;
  await retryTemporary(shift, context.signal, () =>
    checkAdapters(context, shift.options, plan.targets).then(() => checkRules(context, plan.task, plan.targets)),
  ).catch(async (thrown) => {
    const error = await safeError(context, thrown);
    if (!error.retryable) shift.halt(error);
    throw error;
  });
  const place = await retryTemporary(shift, context.signal, () => checkOutAttempt(assignment));
  if (place.status !== "checked-out") return place.status === "failed" ? { ...place, temporary: true } : undefined;

  // The cost limit ends the session, but not the hand-in of what it had finished.
  const signal = AbortSignal.any([context.signal, shift.budget.signal]);
  await awaitTurnToStart(shift, signal);
  const costs = costRecorder(shift, assignment);
  const changes = await implement(
    { ...context, signal },
    shift.options,
    { active: place.checkedOut, ended: new Map() },
    {
      plan: { ...plan, instructions: crewInstructions(plan, card, place.folders) },
      workspace: { ...place.workspace, readOnly: [...place.workspace.readOnly, ...abandonedFolders(card)] },
      absent: place.absent,
      readReply: (reply) => recordNotes(assignment, reply),
      onCost: costs.add,
    },
  ).finally(costs.written);
  if (changes.stopped) return void (await record({ type: "parked", card: card.id, reason: changes.stopped }));

  haltIfCostIsUnknown(shift, changes);
  const unchanged = unchangedIn(plan, changes);
  if ("reason" in unchanged) return unchanged;
  await retryTemporary(shift, context.signal, () => handIn(assignment, place.name, changes.active, unchanged));
  return undefined;
}

async function awaitTurnToStart(shift: Shift, signal: AbortSignal): Promise<void> {
  const { clock } = shift.board;
  while (clock.now() < shift.nextStart && !signal.aborted) await clock.sleep(shift.nextStart - clock.now(), signal);
  shift.nextStart = clock.now() + shift.options.stagger;
}

/** A session that ends `over-budget` while the board is within its limit has reported no cost, and so would the next. */
function haltIfCostIsUnknown(shift: Shift, { ended }: Batch<Change>): void {
  for (const outcome of shift.budget.signal.aborted ? [] : ended.values()) {
    if (outcome.status !== "failed" || outcome.error.code !== "over-budget") continue;
    shift.halt(new EverylineError("invalid-options", outcome.error.message));
  }
}

/** The targets that were left alone, or why there is nothing to hand in: a card goes in whole or not at all. */
function unchangedIn({ targets }: Plan, { active, ended }: Batch<Change>): Unchanged[] | AttemptFailure {
  const unchanged: Unchanged[] = [];
  for (const target of targets) {
    const outcome = ended.get(target.directory);
    if (outcome?.status === "unchanged") unchanged.push({ ...lineOf(target), reason: outcome.reason });
    if (outcome?.status !== "failed") continue;
    const { code, message, retryable } = outcome.error;
    return { reason: asReason(`${target.branch}: ${code}: ${message}`), temporary: retryable };
  }
  return active.length > 0 ? unchanged : { reason: asReason(`The agent changed nothing. ${unchanged[0]?.reason}`) };
}
