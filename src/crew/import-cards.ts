import * as z from "zod";
import { EverylineError } from "../errors.ts";
import { anyText, list, optional } from "../input/fields.ts";
import { refuseUnknownKeys } from "../input/known-keys.ts";
import { parse } from "../input/parse.ts";
import { planRun } from "../plan/plan-run.ts";
import { createTask } from "../task/create-task.ts";
import { nameOf } from "../task/line.ts";
import type { RepositorySettings, Task, TaskInput } from "../task/types.ts";
import { refuseSecrets, typedText } from "./board/credentials.ts";
import { type Action, type BoardEvent, sameLine } from "./board/events.ts";
import type { Board } from "./board/open-board.ts";
import { refusalError, refuse } from "./board/refusal.ts";
import { apply } from "./board/replay.ts";
import { refusalOf } from "./board/rules.ts";
import type { BoardState } from "./board/state.ts";

/** What `createTask` takes, and the card's place on the board. */
export type CardInput = TaskInput & {
  /** The cards that must be merged first. */
  after?: readonly string[];
  /** Why no test can show this change, as for documentation. The card then needs no control break. */
  waiver?: string;
};

export type Added = Action & { type: "added" };

const MAX_CARDS = 10_000;

const placeFields = { after: optional(list(anyText.trim(), MAX_CARDS)), waiver: optional(anyText) };

/**
 * Adds cards, given in any order. If any would be refused, none is added. Those that the board has already are left as
 * they are, so the same list can be given again. On a board of one repository, a card need not name it.
 */
export async function importCards(
  board: Board,
  cards: readonly CardInput[],
  options: { by?: string } = {},
): Promise<{ added: string[]; known: string[] }> {
  refuseUnknownKeys(options, ["by"], "importCards options");
  const { by = "person" } = options;
  const state = await board.read();
  if (!state.settings) throw refusalError(refuse("board-exists", "There is no board here. Start with init."));
  const all = readCards(cards, state.settings.repositories);
  const known = all.map(({ task }) => task.id).filter((id) => state.cards.has(id));

  const rehearsal = structuredClone(state);
  for (const action of all.flatMap((card) => stepsToAdd(state, card))) {
    const event: BoardEvent = { ...action, formatVersion: 1, at: new Date(board.clock.now()).toISOString(), by };
    const refusal = refusalOf(rehearsal, event);
    const about = action.type === "added" ? `Card ${action.task.id}: ` : "";
    if (refusal) throw refusalError({ ...refusal, message: about + refusal.message });
    await refuseSecrets(typedText(action));
    apply(rehearsal, event);
  }
  await addCards(board, by, all);
  return { added: all.map(({ task }) => task.id).filter((id) => !known.includes(id)), known };
}

export async function addCards(board: Board, by: string, cards: readonly Added[]): Promise<void> {
  for (const card of cards) {
    // Each step is chosen as part of its write, so that two imports of one list can run at once.
    while (await board.record(by, (state) => stepsToAdd(state, card)[0]));
  }
}

/** A card of the same id and another text is given to the rules, which refuse it. */
function stepsToAdd(state: BoardState, card: Added): Action[] {
  const there = state.cards.get(card.task.id);
  const isSame = (other?: Pick<Added, "task" | "waiver">) =>
    other !== undefined && textOf(state, other) === textOf(state, card);
  // An edit on the board outlives the list that the card came from.
  if (!there || !(isSame(there) || isSame(there.original))) return [card];
  return card.after
    .filter((id) => !there.after.includes(id) && !there.unlinked?.includes(id))
    .map((after) => ({ type: "linked", card: there.id, after }));
}

/** A card that names no target gets the base of the day, so a change of base does not make it another card. */
function textOf({ settings, formerBases = [] }: BoardState, { task, waiver }: Pick<Added, "task" | "waiver">): string {
  const targets = task.targets.map((target) => {
    if (!formerBases.some((base) => sameLine(base, target))) return target;
    return { ...target, branch: settings?.repositories.find(({ id }) => id === target.repository)?.defaultBranch };
  });
  return JSON.stringify([{ ...task, targets }, waiver]);
}

/** The cards as actions, each after those that it depends on. */
export function readCards(cards: unknown, repositories: readonly RepositorySettings[]): Added[] {
  const inputs = parse(
    list(z.looseObject(placeFields, "must be a card, with an id, a title and a spec"), MAX_CARDS),
    cards,
    "invalid-task",
    "cards",
  );
  const only = repositories.length === 1 ? repositories[0]?.id : undefined;
  const left = new Map<string, Added>();
  for (const [i, { after = [], waiver, ...input }] of inputs.entries()) {
    const task = naming(i, input.id, () => cardTask({ repository: only, ...input } as TaskInput, repositories));
    if (left.has(task.id)) throw refusalError(refuse("unique-card", `The list has two cards ${task.id}.`));
    left.set(task.id, { type: "added", task, after: [...new Set(after)], waiver });
  }
  const sorted: Added[] = [];
  while (left.size > 0) {
    const before = left.size;
    for (const [id, card] of left) {
      if (card.after.some((other) => left.has(other))) continue;
      sorted.push(card);
      left.delete(id);
    }
    if (left.size === before)
      throw refusalError(refuse("no-cycle", `These wait in a cycle: ${[...left.keys()].join(", ")}.`));
  }
  return sorted;
}

export function cardTask(input: TaskInput, repositories: readonly RepositorySettings[]): Task {
  const task = createTask(input, repositories);
  const unchecked = planRun(task, repositories).targets.find(({ checks }) => !checks.verify);
  if (!unchecked) return task;
  const message = `${nameOf(unchecked)} has no verify command, so no hand-in on it could be evidence. Set one.`;
  throw new EverylineError("invalid-settings", message);
}

/** In a long list, an error is of little use without the card that it is about. */
function naming<T>(index: number, id: unknown, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof EverylineError)) throw error;
    const name = typeof id === "string" ? ` (${id.slice(0, 60)})` : "";
    throw new EverylineError(error.code, `Card ${index + 1}${name}: ${error.message}`, { issues: error.issues });
  }
}
