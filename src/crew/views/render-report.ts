import { columns, oneLine } from "../../text/plain.ts";
import type { CardState } from "../board/state.ts";
import { remarkOn } from "./cards.ts";
import type { CardEntry, MorningReport, ReportedCard } from "./morning-report.ts";
import { formatCost, formatDuration } from "./time-and-cost.ts";

/** For a terminal or a chat. What needs a person comes first. */
export function renderMorningReport(report: MorningReport): string {
  // A report that release 0.1.0 stored has no answers.
  const { since, present, paused, cards, assumptions, answers = [], setbacks, incidents, cost } = report;
  const inState = (...states: CardState[]) => cards.filter(({ state }) => states.includes(state));
  const rows = (remark: (card: ReportedCard) => string, ...states: CardState[]) =>
    inState(...states).map((card) => [card.id, card.title, remark(card)]);
  const said = ({ card, by, text }: CardEntry) => [card, by, text];
  const sections: [string, string[][]][] = [
    ["Verified, but NOT merged", rows((card) => `${remarkOn(card)} ${commitsOf(card)}`, "verified")],
    ["Parked", rows(({ reason }) => reason ?? "", "parked")],
    ["Assumptions", assumptions.map(said)],
    ["Pull requests to review", rows(({ pullRequests }) => pullRequests.join(" "), "published")],
    [
      "Unfinished",
      rows((c) => `${c.state}  ${c.owner ?? ""} ${remarkOn(c)}`, "open", "claimed", "handed-in", "verifying"),
    ],
    ["Merged", inState("merged").map(mergedRow)],
    ["Closed", rows(({ reason }) => reason ?? "", "closed")],
    ["Answers", answers.map(said)],
    ["Setbacks", setbacks.map(said)],
    ["Incidents", incidents.map(({ at, text }) => [at, text])],
  ];
  const closed = inState("closed").length;
  const headline = [
    `${inState("merged").length} of ${cards.length} cards merged${closed ? `, and ${closed} closed` : ""}.`,
    present.length ? `Still on the shift: ${present.join(", ")}.` : "The shift is closed.",
    paused && present.length ? `Paused since ${paused.at}.` : "",
    formatCost(cost) && `Cost: ${formatCost(cost)}.`,
  ];
  const body = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => `${title} (${lines.length})\n${columns(lines).replace(/^/gm, "  ")}`);
  return [`Morning report${since ? ` since ${since}` : ""}: ${oneLine(headline.join(" "))}`, ...body].join("\n\n");
}

function mergedRow(card: ReportedCard): string[] {
  const { id, title, owner, attempts, time, cost = {} } = card;
  const took = time
    ? `${formatDuration(time.working + time.verifying)}${attempts > 1 ? `, ${attempts} attempts` : ""}`
    : "";
  return [id, title, `by ${owner}, ${remarkOn(card)}`, commitsOf(card), took, formatCost(cost)];
}

function commitsOf({ commits = [] }: ReportedCard): string {
  return commits.map(({ commit, branch }) => `${commit.slice(0, 10)} for ${branch}`).join(", ");
}
