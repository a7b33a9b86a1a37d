import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { count } from "../../../text/plain.ts";
import type { BoardState } from "../../board/state.ts";
import type { MorningReport } from "../morning-report.ts";
import { formatCost } from "../time-and-cost.ts";
import type { CardDetails } from "./card-details.ts";
import { cardList, progress } from "./card-list.ts";
import { assumptionsSection, eventsSection } from "./entries.ts";
import { html, Markup } from "./html.ts";
import { membersSection } from "./members.ts";
import { needsOf, needsSection } from "./needs.ts";
import { joined } from "./parts.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";
import { timelineSection } from "./timeline.ts";
import type { Times } from "./times.ts";

export interface PageInput {
  board: BoardState;
  report: MorningReport;
  details: ReadonlyMap<string, CardDetails>;
  times: Times;
  /** The start of a command line for this board. */
  command: string;
  /** Whether a server keeps it up to date. */
  live: boolean;
}

/** Only the page's own script and style run, so markup that slipped through could do nothing and send nothing. */
export function contentPolicy(live: boolean): string {
  const hash = (text: string) => `'sha256-${btoa(String.fromCharCode(...sha256(utf8ToBytes(text))))}'`;
  const own = `script-src ${hash(SCRIPT)}; style-src ${hash(STYLE)}; img-src data:`;
  return `default-src 'none'; ${own}; base-uri 'none'; form-action 'none'${live ? "; connect-src 'self'" : ""}`;
}

const ICON = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath d='M2 3h8M5 8h9M2 13h10' stroke='%232b9a66' stroke-width='3' stroke-linecap='round'/%3E%3C/svg%3E`;

export function renderPage({ board, report, details, times, command, live }: PageInput): string {
  const { cards, present, paused, since } = report;
  const needs = needsOf(board, command, times.now);
  const repositories = board.settings?.repositories.map(({ id }) => id).join(", ");
  const merged = cards.filter(({ state }) => state === "merged").length;
  const headline = cards.length > 0 ? `${merged} of ${count(cards.length, "card")} merged` : "No cards";
  const cost = formatCost(report.cost);
  const summary = [
    since && html`Since ${times.tag(since)}.`,
    present.length > 0 ? `${count(present.length, "member")} on the shift.` : "The shift is closed.",
    cost && `Agents cost ${cost}.`,
  ];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentPolicy(live)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${needs.length > 0 && `(${needs.length}) `}${headline} · ${repositories}</title>
<link rel="icon" href="${ICON}">
<style>${new Markup(STYLE)}</style></head>
<body data-live="${String(live)}"><a class="skip" href="#cards">Skip to the cards</a>
<header><span><b>everyline</b> ${repositories}</span><span id="status" role="status">${!live && `Saved ${times.full(times.now)}`}</span></header>
<main data-version="${board.version}"><div id="summary"><h1>${headline}</h1><p class="aside">${joined(summary, " ")}</p>${progress(cards)}${
    paused &&
    present.length > 0 &&
    html`<p class="paused prose"><b>Paused since ${times.tag(paused.at)}.</b> ${paused.reason} <span class="aside">The crew goes on by itself, and no card loses an attempt.</span></p>`
  }</div>${needsSection(needs)}${assumptionsSection(report, times)}${timelineSection(board, times, since ? Date.parse(since) : undefined)}<div id="columns">${cardList(board, cards, details, times)}<div id="side">${membersSection(board, times)}${eventsSection(report, times)}</div></div></main>
<script type="module">${new Markup(SCRIPT)}</script></body></html>
`.source;
}
