import type { BoardState } from "../../board/state.ts";
import { spansOf } from "../time-and-cost.ts";
import type { Stretch } from "./time-scale.ts";

/** What the timeline draws in a member's lane. One with no length is a dot. */
export interface Mark extends Stretch {
  member: string;
  kind: "claimed" | "verifying" | "setback" | "merged" | "published" | "parked" | "closed" | "answered" | "silent";
  card?: string;
}

const DAY = 86_400_000;
/** More could not be told apart, and would slow every update. */
const MAX_MARKS = 600;

/** The latest marks, oldest first: from `since`, or else from the last day on which anything happened. */
export function marksOf(board: BoardState, now: number, since?: number): Mark[] {
  const marks: Mark[] = [];
  const dot = (member: string, kind: Mark["kind"], at: string, card?: string) =>
    marks.push({ member, kind, card, from: Date.parse(at), to: Date.parse(at) });
  for (const [card, track] of board.tracks) {
    const spans = spansOf(track, now);
    for (const [i, { state, by, from, to }] of spans.entries()) {
      if (state !== "claimed" && state !== "verifying") continue;
      marks.push({ member: by, kind: spans[i + 1]?.state === "open" ? "setback" : state, card, from, to });
    }
    for (const { state, by, at } of track.steps) {
      if (state === "merged" || state === "published" || state === "parked" || state === "closed")
        dot(by, state, at, card);
    }
  }
  for (const event of board.notable) {
    if (event.type === "evicted") dot(event.member, "silent", event.at);
    if (event.type === "answered") dot(event.by, "answered", event.at, event.card);
  }
  marks.sort((a, b) => a.from - b.from);
  const start = since ?? (marks.at(-1)?.from ?? 0) - DAY;
  return marks
    .filter(({ to }) => to >= start)
    .slice(-MAX_MARKS)
    .map((mark) => ({ ...mark, from: Math.max(mark.from, start) }));
}

export function pausesOf(board: BoardState, now: number): Stretch[] {
  const events = board.notable.filter(({ type }) => type === "paused" || type === "resumed");
  return events.flatMap(({ type, at }, i) => {
    const next = events[i + 1];
    return type === "paused" ? { from: Date.parse(at), to: next ? Date.parse(next.at) : now } : [];
  });
}
