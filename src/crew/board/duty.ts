import { coordinatorOf, ring, verifiersOf } from "./ring.ts";
import { type BoardState, type Card, cardsIn, waitsFor } from "./state.ts";

/** What a member should do next. */
export type Duty =
  | { type: "merge" | "verify" | "work" | "claim"; card: string }
  /** It is not on the shift. */
  | { type: "join" }
  /** Every card is delivered, parked, or waits for one that no member can move. */
  | { type: "leave" };

/** Finishing comes before starting, so that verified work never queues behind new work. Undefined means wait. */
export function dutyOf(board: BoardState, name: string): Duty | undefined {
  const member = board.members.get(name);
  if (member?.status !== "present") return { type: "join" };
  const on = (type: "merge" | "verify" | "work" | "claim", card?: Card) => card && { type, card: card.id };
  const mayVerify = (card: Card) =>
    card.state === "verifying" ? card.verifier === name : verifiersOf(board, card).includes(name);
  const ready = readyCards(board);
  const works = member.role === "worker" || !ring(board).some(({ role }) => role === "worker");
  const inFlight = cardsIn(board, "claimed", "handed-in", "verifying", "verified");
  return (
    on("merge", name === coordinatorOf(board) ? cardsIn(board, "verified")[0] : undefined) ??
    on("verify", cardsIn(board, "handed-in", "verifying").find(mayVerify)) ??
    on(
      "work",
      inFlight.find(({ state, owner }) => state === "claimed" && owner === name),
    ) ??
    on("claim", works ? ready[0] : undefined) ??
    // An empty board is one that is still being filled.
    (board.cards.size > 0 && ready.length + inFlight.length === 0 ? { type: "leave" } : undefined)
  );
}

/** The cards that can be claimed, oldest first. */
export function readyCards(board: BoardState): Card[] {
  return cardsIn(board, "open").filter((card) => waitsFor(board, card).length === 0);
}
