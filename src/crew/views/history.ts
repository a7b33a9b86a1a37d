import type { BoardEvent, Work } from "../board/events.ts";

export interface Entry {
  /** An ISO time. */
  at: string;
  by: string;
  text: string;
}

/** All that happened to a card, oldest first. */
export function cardHistory(events: readonly BoardEvent[], id: string): Entry[] {
  let holder: string | undefined;
  const mayConcernIt = (event: BoardEvent) => !("card" in event) || event.card === id;
  return events.filter(mayConcernIt).flatMap((event) => {
    const entry = (text?: string) => (text ? { at: event.at, by: event.by, text } : []);
    if (event.type === "added") return entry(event.task.id === id ? "added it" : undefined);
    if ("card" in event) {
      if (event.type === "claimed" || event.type === "verifying") holder = event.by;
      else if (LETS_GO.includes(event.type)) holder = undefined;
      return entry(describe(event));
    }
    const gone = event.type === "evicted" ? event.member : event.type === "left" ? event.by : undefined;
    if (!gone || gone !== holder) return [];
    holder = undefined;
    return entry(event.type === "left" ? "left, which freed it" : `freed it, since ${gone} went silent`);
  });
}

const LETS_GO = ["released", "parked", "handed-in", "accepted", "rejected", "returned", "closed"];

/** An entry belongs to the journal of whoever wrote it, so nobody can write in another's. */
export function journalOf(events: readonly BoardEvent[], member: string): Entry[] {
  return events.flatMap((event) =>
    event.type === "noted" && event.by === member ? { at: event.at, by: member, text: event.text } : [],
  );
}

const commits = (...work: Pick<Work, "commit" | "branch">[]) =>
  work.map(({ commit, branch }) => `${commit.slice(0, 10)} for ${branch}`).join(", ");

function describe(event: Extract<BoardEvent, { card: string }>): string | undefined {
  switch (event.type) {
    case "linked":
      return `made it wait for ${event.after}`;
    case "checked-out":
      return `checked it out in ${event.folders.map(({ path }) => path).join(", ")}`;
    case "assumed":
      return `assumed: ${event.text}`;
    case "answered":
      return `answered: ${event.text}`;
    case "refreshed":
      return "brought its folder up to date, after a conflict";
    case "closed":
    case "released":
    case "parked":
    case "rejected":
    case "returned":
      return `${event.type} it: ${event.reason}`;
    case "handed-in":
      return `handed in ${commits(...event.work)}`;
    case "moved":
      return `found that the branch had moved, to ${commits(event.work)}`;
    case "verifying":
      return "began to verify it";
    case "accepted":
      return `verified ${commits(...event.work)}`;
    case "staged":
      return event.from === event.work.commit ? undefined : `checked it over the new base, as ${commits(event.work)}`;
    case "published":
    case "merged":
      return `${event.type} ${commits(event)}: ${event.url}`;
    case "reserved":
    case "cleaned":
    case "spent":
      return undefined;
    default:
      return `${event.type} it`;
  }
}
