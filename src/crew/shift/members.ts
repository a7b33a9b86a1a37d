import { EverylineError, messageOf } from "../../errors.ts";
import { readyCards } from "../board/duty.ts";
import type { Role } from "../board/events.ts";
import { ruleOf } from "../board/refusal.ts";
import { coordinatorOf, verifiersOf } from "../board/ring.ts";
import { type BoardState, type Card, cardOf, cardsIn } from "../board/state.ts";
import { whileWatching } from "../watchdog.ts";
import { mergeCard } from "../work/merge.ts";
import { asReason, onCard, type Seat } from "../work/step.ts";
import { verifyCard } from "../work/verify.ts";
import { attemptCard, type Failure } from "./attempt-card.ts";
import { overBudget, patiently, type Shift } from "./shift.ts";

/** Does one piece of a member's work. False means that there was none. */
export type Routine = (shift: Shift, name: string, board: BoardState) => Promise<boolean>;

export const ROUTINES: Record<Role, Routine> = {
  coordinator: (shift, name, board) =>
    tend(shift, name, mergeCard, name === coordinatorOf(board) ? cardsIn(board, "verified") : []),

  observer(shift, name, board) {
    const mine = (card: Card) => (card.verifier ? card.verifier === name : verifiersOf(board, card).includes(name));
    return tend(shift, name, verifyCard, cardsIn(board, "handed-in", "verifying").filter(mine));
  },

  async worker(shift, name) {
    const claim = await shift.board.record(name, (board) => {
      const [card] = overBudget(shift, board) ? [] : readyCards(board);
      return card && { type: "claimed", card: card.id };
    });
    if (claim?.type === "claimed") await work(shift, name, claim.card);
    return claim !== undefined;
  },
};

async function tend(shift: Shift, name: string, act: (seat: Seat, id: string) => Promise<unknown>, cards: Card[]) {
  const { board, signal, stuck } = shift;
  const card = cards.find(({ id }) => !stuck.has(id));
  if (!card) return false;
  const seat = shift.seat(name, card.id);
  try {
    await whileWatching(board, name, (watched) => patiently(shift, watched, () => act(seat, card.id)), signal);
  } catch (error) {
    if (endsRoutine(error) || signal.aborted) throw error;
    // Where someone else has moved the card on, it is not stuck.
    const overtaken = ruleOf(error) && cardOf(await board.read(), card.id).state !== card.state;
    if (!overtaken) stuck.set(card.id, messageOf(error));
  }
  return true;
}

async function work(shift: Shift, name: string, card: string): Promise<void> {
  const { board, signal, budget, options } = shift;
  const failure = await onCard(shift.seat(name, card), card, (step) => attemptCard(shift, step)).catch(
    (error): Failure => {
      if (endsRoutine(error)) throw error;
      return { reason: asReason(messageOf(error)) };
    },
  );
  if (!failure) return;
  const stopped = signal.aborted ? "The crew was stopped." : budget.signal.aborted && "The cost limit was reached.";
  await board.record(name, (now) => {
    const { state, owner } = cardOf(now, card);
    if (state !== "claimed" || owner !== name) return undefined;
    return { type: "released", card, reason: stopped || failure.reason, failed: !stopped };
  });
  if (!failure.passing || stopped || readyCards(await board.read()).length === 0) return;
  await whileWatching(board, name, (watched) => board.clock.sleep(options.retryDelay, watched), signal);
}

/** These are about the member or the whole crew, and say nothing about one card. */
function endsRoutine(error: unknown): boolean {
  const causes = ["evicted", "replaced", "members-only", "agent-missing", "board-damaged"];
  return error instanceof EverylineError && causes.includes(ruleOf(error) ?? error.code);
}
