import { head } from "../../../text/plain.ts";
import type { Entry } from "../history.ts";
import type { MorningReport } from "../morning-report.ts";
import { type Content, html } from "./html.ts";
import { cardLink, section, tally } from "./parts.ts";
import type { Times } from "./times.ts";

/** Older entries are still in their cards' histories, and in the report. */
const MAX_ENTRIES = 30;

type Listed = Entry & { card?: string; verb?: string };

export function assumptionsSection({ assumptions }: MorningReport, times: Times): Content {
  return entriesSection("assumptions", "Assumed for you", assumptions, times, Number.POSITIVE_INFINITY);
}

export function eventsSection({ setbacks, incidents, answers }: MorningReport, times: Times): Content {
  const entries = [
    ...setbacks.map((setback) => ({ ...setback, verb: `sent back by ${setback.by}: ` })),
    ...answers.map((answer) => ({ ...answer, verb: `answered by ${answer.by}: ` })),
    ...incidents,
  ];
  return entriesSection("events", "Along the way", entries, times, 240);
}

function entriesSection(id: string, title: string, entries: readonly Listed[], times: Times, length: number): Content {
  if (entries.length === 0) return false;
  const latest = entries.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).slice(-MAX_ENTRIES);
  const items = latest.map(
    ({ at, card, verb, text }) =>
      html`<li>${times.tag(at)}<span>${card && [cardLink(card), " "]}${verb}${head(text, length)}</span></li>`,
  );
  const earlier = entries.length - latest.length;
  return section(
    id,
    [title, tally(entries.length)],
    [
      earlier > 0 && html`<p class="aside">The report lists ${earlier} before these.</p>`,
      html`<ol class="log">${items}</ol>`,
    ],
  );
}
