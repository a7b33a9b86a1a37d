import { columns, oneLine } from "../../text/plain.ts";
import type { BoardEvent } from "../board/events.ts";
import { ring } from "../board/ring.ts";
import type { BoardState, CardState } from "../board/state.ts";
import { type CardRow, cardRow, remarkOn } from "./cards.ts";
import type { Entry } from "./history.ts";

export interface CardEntry extends Entry {
  card: string;
}

/** What a person needs to know after a night away. */
export interface MorningReport {
  formatVersion: 1;
  /** The shift is closed when this is empty. */
  present: string[];
  cards: CardRow[];
  /** What members decided instead of asking. */
  assumptions: CardEntry[];
  /** The attempts that were rejected, returned or failed. */
  setbacks: CardEntry[];
  /** Silent members, shifts closed over verified work, and merges that did not go as checked. */
  incidents: Entry[];
  /** What agents reported, by currency. */
  cost: Record<string, number>;
}

export function morningReport(board: BoardState): MorningReport {
  const entries = <T>(pick: (event: BoardEvent) => T | false | undefined) =>
    board.notable.flatMap((event) => {
      const entry = pick(event);
      return entry ? [{ at: event.at, by: event.by, ...entry }] : [];
    });
  return {
    formatVersion: 1,
    present: ring(board).map(({ name }) => name),
    cards: Array.from(board.cards.values(), (card) => cardRow(board, card)),
    assumptions: entries((event) => event.type === "assumed" && { card: event.card, text: event.text }),
    setbacks: entries(
      (event) =>
        (event.type === "rejected" || event.type === "returned" || event.type === "released") && {
          card: event.card,
          text: event.reason,
        },
    ),
    incidents: entries(incident),
    cost: Object.fromEntries(board.spent),
  };
}

function incident(event: BoardEvent): { text: string } | undefined {
  if (event.type === "evicted")
    return { text: `${event.member} went silent, and ${event.by} freed its cards and role.` };
  if (event.type === "paused") return { text: `The crew paused: ${event.reason}` };
  if (event.type === "resumed") return { text: "The crew went on." };
  if (event.type === "left") {
    return { text: `${event.by} closed the shift over verified, unmerged work: ${event.abandon}` };
  }
  return event.type === "merged" ? { text: `${event.card}: ${event.warning}` } : undefined;
}

/** For a terminal or a chat. What needs a person comes first. */
export function renderMorningReport(report: MorningReport): string {
  const { present, cards, assumptions, setbacks, incidents, cost } = report;
  const inState = (...states: CardState[]) => cards.filter(({ state }) => states.includes(state));
  const rows = (remark: (card: CardRow) => string, ...states: CardState[]) =>
    inState(...states).map((card) => [card.id, card.title, remark(card)]);
  const said = ({ card, by, text }: CardEntry) => [card, by, text];
  const sections: [string, string[][]][] = [
    ["Verified, but NOT merged", rows(remarkOn, "verified")],
    ["Parked", rows(({ reason }) => reason ?? "", "parked")],
    ["Assumptions", assumptions.map(said)],
    ["Pull requests to review", rows(({ pullRequests }) => pullRequests.join(" "), "published")],
    [
      "Unfinished",
      rows((c) => `${c.state}  ${c.owner ?? ""} ${remarkOn(c)}`, "open", "claimed", "handed-in", "verifying"),
    ],
    ["Merged", rows((card) => `by ${card.owner}, ${remarkOn(card)}`, "merged")],
    ["Closed", rows(({ reason }) => reason ?? "", "closed")],
    ["Setbacks", setbacks.map(said)],
    ["Incidents", incidents.map(({ at, text }) => [at, text])],
  ];
  const headline = [
    `${inState("merged").length} of ${cards.length} cards merged.`,
    present.length ? `Still on the shift: ${present.join(", ")}.` : "The shift is closed.",
    ...Object.entries(cost).map(([currency, amount]) => `Cost: ${amount.toFixed(2)} ${currency}.`),
  ];
  const body = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => `${title} (${lines.length})\n${columns(lines).replace(/^/gm, "  ")}`);
  return [`Morning report: ${oneLine(headline.join(" "))}`, ...body].join("\n\n");
}
