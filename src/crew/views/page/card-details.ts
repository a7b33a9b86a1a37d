import { quote } from "shell-quote";
import type { BoardEvent } from "../../board/events.ts";
import { diffName, type KeptDiff } from "../../board/kept-diff.ts";
import type { Card, CardWork } from "../../board/state.ts";
import { historyFrom } from "../history.ts";
import type { ReportedCard } from "../morning-report.ts";
import { formatCost, formatDuration } from "../time-and-cost.ts";
import { diffView } from "./diff.ts";
import { evidenceView } from "./evidence.ts";
import { type Content, html, type Markup } from "./html.ts";
import { address, cardLink, commandLine, joined } from "./parts.ts";
import type { Times } from "./times.ts";

export interface CardDetails {
  card: Card;
  /** Those that concern this card. */
  events: readonly BoardEvent[];
  /** By `diffName`. */
  diffs: ReadonlyMap<string, KeptDiff>;
}

/** All that an open card shows. */
export function cardDetails(row: ReportedCard, details: CardDetails, times: Times): Markup {
  const { card, events } = details;
  const { time, attempts } = row;
  const facts: [string, Content][] = [
    ["Worker", card.owner],
    ["Verifier", card.verifier],
    ["Attempts", attempts > 0 && attempts],
    ["Working", attempts > 0 && formatDuration(time.working)],
    ["Verifying", time.verifying > 0 && formatDuration(time.verifying)],
    ["In all", attempts > 0 && formatDuration(time.total)],
    ["Cost", formatCost(row.cost)],
    ["After", card.after.length > 0 && joined(card.after.map(cardLink), ", ")],
  ];
  const terms = [
    card.task.reproduce && html`<p>This must pass afterwards: <code>${card.task.reproduce}</code></p>`,
    card.counterexamples.map(({ command }) => html`<p>So must an observer's input: <code>${command}</code></p>`),
    card.waiver && html`<p class="prose"><b>It needs no control break.</b> ${card.waiver}</p>`,
  ];
  const said = ({ by, text }: { by: string; text: string }) => html`<span class="prose"><b>${by}</b> ${text}</span>`;
  const history = historyFrom(events, card.id).map((entry) => html`<li>${times.tag(entry.at)}${said(entry)}</li>`);
  const parts: [id: string, title: string, Content][] = [
    ["spec", "Specification", [html`<p class="prose">${card.task.spec.trim()}</p>`, terms]],
    ...card.work.map((work, i): [string, string, Content] => [
      `work-${i}`,
      `The change for ${work.branch}`,
      workView(`card-${card.id}:work-${i}`, work, details),
    ]),
    ...card.unchanged.map(({ branch, reason }, i): [string, string, Content] => [
      `unchanged-${i}`,
      `No change for ${branch}`,
      html`<p class="prose">${reason}</p>`,
    ]),
    ["notes", "Notes", card.notes.length > 0 && card.notes.map((note) => html`<p>${said(note)}</p>`)],
    ["history", "History", html`<ol class="log">${history}</ol>`],
  ];
  return html`<dl class="facts">${facts.map(([name, value]) => value && html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>${parts.map(
    ([id, title, content]) => content && html`<div id="card-${card.id}:${id}"><h4>${title}</h4>${content}</div>`,
  )}`;
}

function workView(id: string, work: CardWork, { events, diffs }: CardDetails): Markup {
  const { commit, mergeCommit, base, workBranch, summary, risks = [], url } = work;
  const diff = diffs.get(diffName(work));
  // Other work may have landed between the base and the merge.
  const [view, commits] = mergeCommit ? [["show", "--first-parent"], [mergeCommit]] : [["diff"], [base, commit]];
  const where = mergeCommit
    ? html`Merged as <code>${mergeCommit.slice(0, 10)}</code>`
    : html`<code>${commit.slice(0, 10)}</code> on <code>${workBranch}</code>`;
  return html`${summary && html`<p class="prose">${summary}</p>`}${risks.map(
    (risk) => html`<p class="prose"><b>Check:</b> ${risk}</p>`,
  )}<p class="aside">${joined([where, url && address(url)], " · ")}</p><h5>Evidence</h5>${evidenceView(`${id}:gate`, work, events)}<h5>Diff</h5>${
    diff ? diffView(`${id}:file`, diff) : html`<p class="aside">The board holds no diff of this commit.</p>`
  }${!diff?.complete && commandLine("In a clone", quote(["git", ...view, "--end-of-options", ...commits]))}`;
}
