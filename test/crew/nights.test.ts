import { type Action, decideToolUse, morningReport, renderMorningReport, type ToolKind } from "everyline/crew";
import { expect, test } from "vitest";
import { waitForDuty, whileWatching } from "../../src/crew/watchdog.ts";
import { accepted, added, claimed, crewBoard, HOUR, handedIn, MINUTE, merged, verifying } from "./support.ts";

const crew = ["lead", "w1", "w2", "obs"];
const minutes = { work: 75, verify: 10, merge: 20 };

/** Four agents that start together and do as they are told. Every step is a tool call that the guard decides on. */
async function night({ cards, flagged, unclear = [] }: { cards: number; flagged: boolean; unclear?: string[] }) {
  const { store, board, state, clock, attempt } = await crewBoard();
  for (let n = 2; n <= cards; n++) await attempt("lead", added(`card-${n}`));
  const started = clock.now();
  const messages = new Set<string | undefined>();
  const allowed = (kind: ToolKind) => {
    const { allow, message } = decideToolUse({ kind, age: clock.now() - started, member: flagged, notes: "/notes" });
    messages.add(message);
    return allow;
  };

  async function agent(name: string) {
    const record = async (action: Action) => allowed("other") && attempt(name, action);
    const spend = (step: keyof typeof minutes) => whileWatching(board, name, () => clock.sleep(minutes[step] * MINUTE));
    while (allowed("other")) {
      const duty = await waitForDuty(board, name, { interval: MINUTE, timeout: 9 * MINUTE });
      if (duty?.type === "leave") return record({ type: "left" });
      if (!duty || duty.type === "join") continue;
      const { type, card } = duty;
      if (type === "claim") await record(claimed(card));
      if (type === "verify") await record(verifying(card));
      if (type === "work" && unclear.includes(card)) {
        // Nobody answers until morning.
        if (allowed("question")) return;
        if (card === "a") {
          await record({ type: "parked", card, reason: "Only a person can choose the licence." });
          continue;
        }
        await record({ type: "assumed", card, text: "Dates are in UTC." });
      }
      if (type === "claim") continue;
      await spend(type);
      await record({ work: handedIn, verify: accepted, merge: merged }[type](card));
    }
  }

  for (const name of crew) agent(name);
  await clock.advance(12 * HOUR);
  const report = morningReport(state);
  const inState = (wanted: string) => report.cards.filter(({ state }) => state === wanted).length;
  return {
    report,
    inState,
    messages: [...messages].join("\n"),
    lastEvent: Date.parse((await store.read()).at(-1)?.at ?? "") - started,
  };
}

const unclear = ["a", "card-2", "card-3", "card-4"];

test("first night: members that have questions decide or park, and all verified work is merged", async () => {
  const { report, inState } = await night({ cards: 6, flagged: true, unclear });
  expect([inState("merged"), inState("parked"), report.present]).toEqual([5, 1, []]);
  expect(report.assumptions.map(({ card }) => card)).toEqual(["card-2", "card-3", "card-4"]);
  expect(renderMorningReport(report)).toMatch(/Parked \(1\)\n.*choose the licence.\n\nAssumptions \(3\)\n.*in UTC/);
});

test("first night, where questions get through: every member ends up waiting, and nothing is merged", async () => {
  const { inState } = await night({ cards: 6, flagged: false, unclear });
  expect(inState("merged")).toBe(0);
});

test("second night: members pass the age limit together, and all verified work is merged", async () => {
  const { report, inState, messages, lastEvent } = await night({ cards: 14, flagged: true });
  expect([inState("merged"), report.present, report.incidents]).toEqual([14, [], []]);
  expect(lastEvent).toBeGreaterThan(9 * HOUR);
  expect(messages).toContain("reread");
});

test("second night, without the exemption: all stop at eight hours, and verified work lies unmerged", async () => {
  const { report, inState } = await night({ cards: 14, flagged: false });
  expect(inState("verified")).toBeGreaterThan(0);
  expect(renderMorningReport(report)).toContain("Verified, but NOT merged");
});
