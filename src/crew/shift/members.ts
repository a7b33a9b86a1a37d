import { EverylineError, messageOf } from "../../errors.ts";
import { type Duty, dutyAmong, readyCards } from "../board/duty.ts";
import { ruleOf } from "../board/refusal.ts";
import { type BoardState, cardOf } from "../board/state.ts";
import { whileWatching } from "../watchdog.ts";
import { asReason, onCard, type Seat } from "../work/assignment.ts";
import { mergeCard } from "../work/merge.ts";
import { verifyCard } from "../work/verify.ts";
import { type AttemptFailure, attemptCard } from "./attempt-card.ts";
import { overBudget, retryTemporary, type Shift } from "./shift.ts";
/** Carries out a member's duty, as `dutyOf` gave it. */
export async function carryOut(shift: Shift, name: string, duty: Duty & { card: string }): Promise<void> {
  if (duty.type === "merge") return verifyOrMerge(shift, name, duty.card, mergeCard);
  if (duty.type === "verify") return verifyOrMerge(shift, name, duty.card, verifyCard);
  if (duty.type === "work") return work(shift, name, duty.card);
  // Another member may have claimed that card since, so the duty is worked out again as part of the write.
  await shift.board.record(name, (board) => {
    const now = shiftDuty(shift, board, name);
    return now?.type === "claim" ? { type: "claimed", card: now.card } : undefined;
  });
}

/** The same duty that `board wait` gives, leaving out the cards that this shift cannot move. */
export function shiftDuty(shift: Shift, board: BoardState, name: string): Duty | undefined {
  const noNewWork = overBudget(shift, board);
  return dutyAmong(board, name, ({ id, state }) => !shift.stuck.has(id) && !(noNewWork && state === "open"));
}

async function verifyOrMerge(
  shift: Shift,
  name: string,
  id: string,
  act: (seat: Seat, id: string) => Promise<unknown>,
) {
  const { board, signal, stuck } = shift;
  const { state } = cardOf(await board.read(), id);
  const seat = shift.seat(name, id);
  try {
    await whileWatching(board, name, (watched) => retryTemporary(shift, watched, () => act(seat, id)), signal);
  } catch (error) {
    if (isNotAboutTheCard(error) || signal.aborted) throw error;
    // Where someone else has moved the card on, it is not stuck.
    const overtaken = ruleOf(error) && cardOf(await board.read(), id).state !== state;
    if (!overtaken) stuck.set(id, reasonOf(error));
  }
}

async function work(shift: Shift, name: string, card: string): Promise<void> {
  const { board, signal, budget, options } = shift;
  const failure = await onCard(shift.seat(name, card), card, (assignment) => attemptCard(shift, assignment)).catch(
    (error): AttemptFailure => {
      if (isNotAboutTheCard(error)) throw error;
      return { reason: asReason(reasonOf(error)) };
    },
  );
  if (!failure) return;
  const stopped = signal.aborted ? "The crew was stopped." : budget.signal.aborted && "The cost limit was reached.";
  await board.record(name, (now) => {
    const { state, owner } = cardOf(now, card);
    if (state !== "claimed" || owner !== name) return undefined;
    return { type: "released", card, reason: stopped || failure.reason, failed: !stopped };
  });
  if (!failure.temporary || stopped || readyCards(await board.read()).length === 0) return;
  await whileWatching(board, name, (watched) => board.clock.sleep(options.retryDelay, watched), signal);
}

/** A secret in the text is named by its code, as one in the files is. */
function reasonOf(error: unknown): string {
  const isSecret = error instanceof EverylineError && error.code === "secret-found";
  return isSecret ? `${error.code}: ${error.message}` : messageOf(error);
}

/** These errors are about the member or the whole crew, so no card is blamed for them. */
function isNotAboutTheCard(error: unknown): boolean {
  const causes = ["evicted", "replaced", "members-only", "agent-missing", "board-damaged"];
  return error instanceof EverylineError && causes.includes(ruleOf(error) ?? error.code);
}
