import { EverylineError } from "../../errors.ts";
import { planRun } from "../../plan/plan-run.ts";
import { createTask } from "../../task/create-task.ts";
import { nameOf } from "../../task/line.ts";
import type { Action, BoardSettings } from "../board/events.ts";
import type { Board } from "../board/open-board.ts";
import { refusalError, refuse } from "../board/refusal.ts";
import { ring } from "../board/ring.ts";
import { cardsIn, DEFAULTS } from "../board/state.ts";
import type { CrewSettings } from "./options.ts";

export const COORDINATOR = "crew-coordinator";
export const OBSERVER = "crew-observer";
const OURS = /^crew-(?:observer|worker-\d+)$/;

type Added = Action & { type: "added" };

export function workersOf({ workers }: CrewSettings): string[] {
  return Array.from({ length: workers }, (_, i) => `crew-worker-${i + 1}`);
}

/** The cards as actions, each after those that it depends on. */
export function readCards(options: CrewSettings): Added[] {
  const left = (options.cards ?? []).map(({ after = [], waiver, ...input }): Added => {
    const task = createTask(input, options.repositories);
    const unchecked = planRun(task, options.repositories).targets.find(({ checks }) => !checks.verify);
    if (unchecked) {
      const message = `${nameOf(unchecked)} has no verify command, so no hand-in on it could be evidence. Set one.`;
      throw new EverylineError("invalid-settings", message);
    }
    return { type: "added", task, after: [...after], waiver };
  });
  const sorted: Added[] = [];
  while (left.length > 0) {
    const waiting = new Set(left.map(({ task }) => task.id));
    const free = left.filter(({ after }) => !after.some((id) => waiting.has(id)));
    if (free.length === 0) throw refusalError(refuse("no-cycle", `These wait in a cycle: ${[...waiting].join(", ")}.`));
    sorted.push(...free);
    left.splice(0, left.length, ...left.filter(({ after }) => after.some((id) => waiting.has(id))));
  }
  return sorted;
}

/** Seats the crew and adds its cards. After a crash it takes the dead crew's places, without waiting for silence. */
export async function openShift(board: Board, options: CrewSettings, cards: readonly Added[]): Promise<void> {
  const { repositories, delivery, mergeMethod, silence, maxAttempts } = options;
  const state = await board.read();
  const own = { repositories: [...repositories], delivery, mergeMethod, silence, maxAttempts };
  const settings: BoardSettings = { ageLimit: DEFAULTS.ageLimit, ...state.settings, ...own };
  const configure = () =>
    board.record(COORDINATOR, (now) => (same(now.settings, settings) ? undefined : { type: "configured", settings }));

  if (!state.settings) await configure();
  await board.record(COORDINATOR, { type: "joined", role: "coordinator" });
  for (const { name, role } of ring(state).filter(({ name }) => OURS.test(name))) {
    await board.record(name, { type: "joined", role });
    for (const { id } of cardsIn(state, "claimed").filter(({ owner }) => owner === name)) {
      // It counts, or a card that crashes the host would be tried for ever.
      await board.record(name, { type: "released", card: id, reason: "The crew was interrupted.", failed: true });
    }
    await board.record(name, { type: "left" });
  }
  await configure();
  for (const card of cards) {
    const there = state.cards.get(card.task.id);
    const known = there && same([there.task, there.waiver], [card.task, card.waiver]);
    if (!known) await board.record(COORDINATOR, card);
    for (const after of known ? card.after.filter((id) => !there.after.includes(id)) : []) {
      await board.record(COORDINATOR, { type: "linked", card: card.task.id, after });
    }
  }
  await board.record(OBSERVER, { type: "joined", role: "observer" });
  for (const name of workersOf(options)) await board.record(name, { type: "joined", role: "worker" });
}

/** The coordinator goes last, and says why if verified work stays behind. */
export async function closeShift(board: Board, options: CrewSettings, why: string): Promise<void> {
  for (const name of [...workersOf(options), OBSERVER, COORDINATOR]) {
    await board.record(name, (state) => {
      if (state.members.get(name)?.status !== "present") return undefined;
      const abandons = ring(state).length === 1 && cardsIn(state, "verified").length > 0;
      return { type: "left", abandon: abandons ? why : undefined };
    });
  }
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
