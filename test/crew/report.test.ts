import { cardHistory, morningReport, renderMorningReport } from "everyline/crew";
import { expect, test } from "vitest";
import { sinceTime } from "../../src/cli/board/since.ts";
import { formatDuration } from "../../src/crew/views/time-and-cost.ts";
import { crewAtWork } from "./project.ts";
import {
  accepted,
  added,
  claimed,
  crewBoard,
  HOUR,
  handedIn,
  line,
  MINUTE,
  merged,
  sha,
  verifying,
} from "./support.ts";

/** Card `a` takes two attempts and is merged at 23:00. `b` is parked before that, and `c` is merged an hour after. */
async function night() {
  const crew = await crewBoard();
  const { board, clock } = crew;
  const steps = [
    [0, "person", added("b")],
    [0, "person", added("c")],
    [0, "w2", { type: "parked", card: "b", reason: "Which licence?" }],
    [5, "w1", claimed("a")],
    [10, "w1", { type: "spent", card: "a", amount: 1.25, currency: "USD" }],
    [0, "w1", { type: "released", card: "a", reason: "The tests fail.", failed: true }],
    [5, "w1", claimed("a")],
    [20, "w1", handedIn("a")],
    [5, "obs", verifying("a")],
    [10, "obs", accepted("a")],
    [5, "lead", merged("a", 1, { mergeCommit: "f".repeat(40) })],
    [60, "w1", claimed("c")],
    [0, "w1", { type: "spent", card: "c", amount: 0.5, currency: "USD" }],
    [0, "w1", handedIn("c", 2)],
    [0, "obs", verifying("c")],
    [0, "obs", accepted("c", 2)],
    [0, "lead", merged("c", 2)],
  ] as const;
  for (const [minutes, by, action] of steps) {
    await clock.advance(minutes * MINUTE);
    if (action.type === "parked") await board.record(by, claimed(action.card));
    await board.record(by, action);
  }
  return crew;
}

test("the report gives each card's commit, attempts, time and cost", async () => {
  const report = morningReport((await night()).state);
  expect(report.cards[0]).toMatchObject({
    commits: [{ ...line, commit: "f".repeat(40) }],
    attempts: 2,
    time: { working: 30 * MINUTE, verifying: 10 * MINUTE, total: 55 * MINUTE },
    cost: { USD: 1.25 },
  });
  expect(report.cards[2].commits).toEqual([{ ...line, commit: sha(2) }]);
  expect(renderMorningReport(report)).toMatch(/Cost: 1.75 USD.*ffffffffff for main +40m, 2 attempts +1.25 USD/s);
});

test("the commit that is reported for a squash is the one on the line", async () => {
  const crew = await crewAtWork();
  await crew.verified("a");
  await crew.merge("a");
  expect(morningReport(crew.state).cards[0].commits[0].commit).toBe(crew.origin.git("rev-parse", "main"));
});

test("since leaves out what was over by then, and never a card that still waits", async () => {
  const { state } = await night();
  const report = morningReport(state, { since: "2026-03-02T00:30:00+01:00" });
  expect(report).toMatchObject({ since: "2026-03-01T23:30:00.000Z", setbacks: [], cost: { USD: 0.5 } });
  expect(report.cards.map(({ id }) => id)).toEqual(["b", "c"]);
  expect(morningReport(state, { since: new Date("2026-03-01T23:00:00Z") }).cards).toHaveLength(3);
});

test.each([{ since: "8" }, { since: new Date("never") }, { after: 0 }])("the report refuses %o", async (options) => {
  const { state } = await crewBoard();
  expect(() => morningReport(state, options)).toThrow(expect.objectContaining({ code: "invalid-options" }));
});

test("a member's leaving ends the time on its card, and a clock that is set back takes none away", async () => {
  const { board, state, clock } = await crewBoard();
  await board.record("w1", claimed("a"));
  await clock.advance(10 * MINUTE);
  await board.record("w1", { type: "left" });
  await clock.advance(10 * MINUTE);
  await board.record("w2", claimed("a"));
  await clock.advance(-HOUR);
  await board.record("w2", handedIn("a"));
  expect(morningReport(state).cards[0].time).toMatchObject({ working: 10 * MINUTE, total: 20 * MINUTE });
});

test("answers, edits, pauses and closings are told in the history and the report", async () => {
  const { board, state, store } = await crewBoard();
  await board.record("person", added("b", ["a"]));
  await board.record("w1", claimed("a"));
  await board.record("w1", { type: "paused", reason: "The model is rate-limited." });
  expect(renderMorningReport(morningReport(state))).toContain("Paused since 2026-03-01T22:00");
  await board.record("w1", { type: "resumed" });
  await board.record("w1", { type: "parked", card: "a", reason: "Which licence?" });
  await board.record("person", { type: "answered", card: "a", text: "MIT." });
  await board.record("person", { type: "edited", card: "a", after: [], waiver: "It is only text." });
  await board.record("person", { type: "closed", card: "a", reason: "Plans changed.", unwanted: true });
  const history = async (id) => cardHistory(await store.read(), id).map(({ text }) => text);
  expect((await history("a")).slice(2)).toEqual([
    "paused the crew: The model is rate-limited.",
    "ended the pause",
    "parked it: Which licence?",
    "answered: MIT.",
    "edited it: made it wait for nothing; gave it a waiver (It is only text.)",
    "closed it as not wanted: Plans changed.",
  ]);
  expect(await history("b")).toEqual(["added it", "closed a (which it waited for) as not wanted: Plans changed."]);
  expect(renderMorningReport(morningReport(state))).toMatch(/and 1 closed.*Answers \(1\)\n {2}a +person +MIT/s);
});

const morning = new Date(2026, 2, 2, 7, 0);
test.each([
  ["12h", new Date(+morning - 12 * HOUR)],
  [" 90 minutes ago ", new Date(+morning - 90 * MINUTE)],
  ["2 days", new Date(+morning - 48 * HOUR)],
  ["22:00", new Date(2026, 2, 1, 22)],
  ["6:30", new Date(2026, 2, 2, 6, 30)],
  ["10 PM", new Date(2026, 2, 1, 22)],
  ["12am", new Date(2026, 2, 2, 0)],
  ["2026-03-01", new Date(2026, 2, 1)],
  ["2026-03-01 22:15", new Date(2026, 2, 1, 22, 15)],
  ["2026-03-01T22:15:00.000Z", new Date("2026-03-01T22:15Z")],
  ["2026-03-01 22:15:00 +0100", new Date("2026-03-01T21:15Z")],
])("--since reads %j", (text, time) => expect(sinceTime(text, morning)).toEqual(time));

test.each(["", "8", "25:00", "13pm", "2026-02-30", "2026-13-01", "soon"])("--since refuses %j", (text) => {
  expect(() => sinceTime(text, morning)).toThrow("Give a time such as");
});

test("durations are as short as a reader needs", () => {
  const times = [400, 59_600, 12 * MINUTE, 3 * HOUR, 185 * MINUTE, 52 * HOUR];
  expect(times.map(formatDuration)).toEqual(["0s", "1m", "12m", "3h", "3h 5m", "2d 4h"]);
});
