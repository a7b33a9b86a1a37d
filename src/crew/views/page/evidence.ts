import type { Evidence, GateResult } from "../../../gates/gate.ts";
import { type BoardEvent, sameLine } from "../../board/events.ts";
import type { CardWork } from "../../board/state.ts";
import { html, type Markup } from "./html.ts";

const SIGNS = { passed: "✓", failed: "✕", inconclusive: "?", "not-run": "–" };

/** What was shown for one target. The state forgets a merged card's gates, so they are read from its events. */
export function evidenceView(id: string, work: CardWork, events: readonly BoardEvent[]): Markup {
  const checks = events.flatMap((event) => {
    const checked = event.type === "accepted" ? event.work : event.type === "staged" ? [event.work] : [];
    return checked.filter((one) => sameLine(one, work) && one.commit === work.commit).map(({ gates }) => gates);
  });
  const gates = checks.at(-1) ?? work.gates ?? [];
  const { proof } = work;
  if (!proof) return html`<p class="aside">The branch has moved, and nothing has been run on this commit yet.</p>`;
  const { controlBreak } = proof;
  return html`<p><code>${proof.command}</code> ${proof.result} with the change${
    controlBreak && html`, and <code>${controlBreak.command}</code> ${controlBreak.result} without it`
  }.${checks.length === 0 && html` <span class="aside">No verifier has confirmed this.</span>`}</p><ul class="gates">${gates.map((gate, i) => gateView(`${id}:${i}`, gate))}</ul>`;
}

function gateView(id: string, { gate, status, summary, level, runs = [] }: GateResult): Markup {
  return html`<li><span class="sign" data-status="${status}" role="img" aria-label="${status}">${SIGNS[status]}</span><b>${gate}</b><div>${
    level && html`<span class="level">${level}</span> `
  }${withCode(summary)}${runs.map((run, i) => runView(`${id}:${i}`, run))}</div></li>`;
}

function runView(id: string, { command, on, ending, output }: Evidence): Markup {
  return html`<details class="run" id="${id}"><summary><code>${command}</code> on the ${on}: ${ending}</summary><pre>${output?.trim() || "It printed nothing."}</pre></details>`;
}

/** A gate puts commands between backticks, as for a pull request. */
function withCode(text: string): Markup {
  return html`${text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html`<code>${part}</code>` : part))}`;
}
