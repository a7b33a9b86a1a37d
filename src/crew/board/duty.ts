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
  return dutyAmong(board, name, () => true);
}

/** The same, as if only the cards that `canMove` accepts were waiting for a member. */
export function dutyAmong(board: BoardState, name: string, canMove: (card: Card) => boolean): Duty | undefined {
  if (board.members.get(name)?.status !== "present") return { type: "join" };
  const on = (type: "merge" | "verify" | "work" | "claim", card?: Card) => card && { type, card: card.id };
  const mayMerge = ({ state }: Card) => state === "verified" && name === coordinatorOf(board);
  const mayVerify = (card: Card) =>
    card.state === "verifying"
      ? card.verifier === name
      : card.state === "handed-in" && verifiersOf(board, card).includes(name);
  const owns = ({ state, owner }: Card) => state === "claimed" && owner === name;
  const inFlight = cardsIn(board, ...IN_FLIGHT).filter(canMove);
  const ready = readyCards(board).filter(canMove);
  return (
    on("merge", inFlight.find(mayMerge)) ??
    on("verify", inFlight.find(mayVerify)) ??
    on("work", inFlight.find(owns)) ??
    on("claim", offeredTo(board, name, ready)) ??
    // An empty board is one that is still being filled.
    (board.cards.size > 0 && ready.length + inFlight.length === 0 ? { type: "leave" } : undefined)
  );
}

/** The oldest ready card that this member should take. Other roles stand in where no worker can. */
export function offeredTo(board: BoardState, name: string, ready = readyCards(board)): Card | undefined {
  const members = ring(board);
  return ready.find(({ authors }) => {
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
