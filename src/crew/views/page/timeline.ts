import { ring } from "../../board/ring.ts";
import type { BoardState } from "../../board/state.ts";
import { formatDuration } from "../time-and-cost.ts";
import { type Content, html, type Markup } from "./html.ts";
import { type Mark, marksOf, pausesOf } from "./lanes.ts";
import { cardHref, percent, section } from "./parts.ts";
import { type Stretch, type TimeScale, timeScale } from "./time-scale.ts";
import type { Times } from "./times.ts";

const KINDS: Record<Mark["kind"], string> = {
  claimed: "working",
  verifying: "verifying",
  setback: "did not go through",
  merged: "merged",
  published: "pull request",
  parked: "parked",
  answered: "answered",
  closed: "closed",
  silent: "went silent",
};
const ROLES = ["worker", "observer", "coordinator", undefined];
const isBar = ({ kind }: Pick<Mark, "kind">) => kind === "claimed" || kind === "verifying" || kind === "setback";

/** A lane for each member. Places are percentages in SVG, since the page's policy allows no `style` attribute. */
export function timelineSection(board: BoardState, times: Times, since?: number): Content {
  const end = ring(board).length > 0 ? times.now : Date.parse(board.updated ?? "");
  const marks = marksOf(board, end, since);
  const start = marks[0]?.from;
  if (start === undefined) return false;
  const pauses = pausesOf(board, end).filter(({ from, to }) => to > Math.max(start, from));
  const scale = timeScale([...marks, ...pauses].flatMap(({ from, to }) => [Math.max(from, start), to]));
  const across = ({ from, to }: Stretch) =>
    html`x="${percent(scale.place(from))}" width="${percent(scale.place(to) - scale.place(from))}"`;

  const rank = (name: string) => ROLES.indexOf(board.members.get(name)?.role);
  const names = [...new Set(marks.map(({ member }) => member))].sort((a, b) => rank(a) - rank(b));
  const lanes = names.map((name) => {
    const own = marks.filter(({ member }) => member === name).sort((a, b) => Number(isBar(b)) - Number(isBar(a)));
    return html`<span class="who">${name}</span><svg class="lane">${own.map((mark) => markView(mark, scale, times))}</svg>`;
  });
  const backdrop = [
    scale.ticks.map((time) => html`<rect class="tick" x="${percent(scale.place(time))}" width="1" height="100%"/>`),
    scale.folds.map((fold) => html`<rect class="fold" ${across(fold)} height="100%"/>`),
    pauses.map((pause) => html`<rect class="pause" ${across(pause)} height="100%"/>`),
  ];
  const keys = Object.entries(KINDS)
    .filter(([kind]) => marks.some((mark) => mark.kind === kind))
    .map(
      ([kind, name]) => html`<span class="key${isBar({ kind } as Mark) && " bar"}" data-state="${kind}">${name}</span>`,
    );
  const [from, to] = [times.short(start), times.short(Math.max(...marks.map(({ to }) => to)))];
  return section(
    "night",
    html`The night <span class="aside">${from} to ${to}</span>`,
    html`<div class="panel timeline"><div class="lanes" role="img" aria-label="Who worked on which card, from ${from} to ${to}. Each card's history says the same in words."><svg class="backdrop">${backdrop}</svg>${lanes}<span></span><svg class="axis">${axisView(scale, times)}</svg></div><p class="keys">${keys}${
      pauses.length > 0 && html`<span class="key bar" data-state="paused">the crew paused</span>`
    }${scale.folds.length > 0 && html`<span class="key bar" data-state="fold">a long gap, shortened</span>`}</p></div>`,
  );
}

function markView(mark: Mark, { place }: TimeScale, times: Times): Markup {
  const { kind, card, from, to } = mark;
  const [x, width] = [percent(place(from)), place(to) - place(from)];
  const when = `${times.short(from)}${isBar(mark) ? `, ${formatDuration(to - from)}` : ""}`;
  const title = html`<title>${card && `${card}: `}${KINDS[kind]}, ${when}</title>`;
  // A bar is named where the name fits at full width. An inner svg cuts off what does not.
  const label = card && width > 0.008 * (card.length + 1.5) && html`<text x="5" y="14">${card}</text>`;
  const shape = isBar(mark)
    ? html`<svg x="${x}" y="4" width="${percent(Math.max(width, 0.003))}" height="20"><rect width="100%" height="100%" rx="4"/>${label}</svg>`
    : html`<circle cx="${x}" cy="14" r="5.5"/>`;
  return card
    ? html`<a href="${cardHref(card)}" tabindex="-1" data-state="${kind}">${title}${shape}</a>`
    : html`<g data-state="${kind}">${title}${shape}</g>`;
}

function axisView({ ticks, folds, place, showsSeconds }: TimeScale, times: Times): Content {
  const gaps = folds.map(({ from, to }) => ({ x: place((from + to) / 2), text: formatDuration(to - from) }));
  const clocks = ticks
    .map((time) => ({ x: place(time), text: (showsSeconds ? times.second : times.minute)(time) }))
    .filter(({ x }) => gaps.every((gap) => Math.abs(gap.x - x) > 0.07));
  return [...gaps, ...clocks]
    .sort((a, b) => a.x - b.x)
    .map(({ x, text }) => html`<text x="${percent(x)}" y="16">${text}</text>`);
}
