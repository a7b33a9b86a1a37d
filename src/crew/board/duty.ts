import { coordinatorOf, ring, verifiersOf } from "./ring.ts";
import { type BoardState, type Card, cardsIn, IN_FLIGHT, waitsFor } from "./state.ts";

/** What a member should do next. */
export type Duty =
  | { type: "merge" | "verify" | "work" | "claim"; card: string }
  /** It is not on the shift. */
  | { type: "join" }
  /** Every card is delivered, parked, or waits for one that no member can move. */
  | { type: "leave" };

/** Finishing comes before starting, so that verified work never queues behind new work. Undefined means wait. */
export function dutyOf(board: BoardState, name: string): Duty | undefined {
  if (board.members.get(name)?.status !== "present") return { type: "join" };
  const on = (type: "merge" | "verify" | "work" | "claim", card?: Card) => card && { type, card: card.id };
  const mayVerify = (card: Card) =>
    card.state === "verifying" ? card.verifier === name : verifiersOf(board, card).includes(name);
  const inFlight = cardsIn(board, ...IN_FLIGHT);
  return (
    on("merge", name === coordinatorOf(board) ? cardsIn(board, "verified")[0] : undefined) ??
    on("verify", cardsIn(board, "handed-in", "verifying").find(mayVerify)) ??
    on(
      "work",
      inFlight.find(({ state, owner }) => state === "claimed" && owner === name),
    ) ??
    on("claim", offeredTo(board, name)) ??
    // An empty board is one that is still being filled.
    (board.cards.size > 0 && readyCards(board).length + inFlight.length === 0 ? { type: "leave" } : undefined)
  );
}

/** The oldest ready card that this member should take. Other roles stand in where no worker can. */
export function offeredTo(board: BoardState, name: string): Card | undefined {
  const members = ring(board);
  return readyCards(board).find(({ authors }) => {
    // If the last member with no hand in a card took it too, nobody could verify it.
    const fresh = members.filter((member) => !authors.includes(member.name));
    const able = fresh.length === 1 && members.length > 1 ? members.filter((member) => member !== fresh[0]) : members;
    const workers = able.filter(({ role }) => role === "worker");
    return (workers.length > 0 ? workers : able).some((member) => member.name === name);
  });
}

/** The cards that can be claimed, oldest first. */
export function readyCards(board: BoardState): Card[] {
  return cardsIn(board, "open").filter((card) => waitsFor(board, card).length === 0);
}
