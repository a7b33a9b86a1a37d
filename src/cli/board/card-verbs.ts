import { offeredTo } from "../../crew/board/duty.ts";
import { refusalError, refuse } from "../../crew/board/refusal.ts";
import { cardOf } from "../../crew/board/state.ts";
import { cardRow } from "../../crew/views/cards.ts";
import { type Context, type Define, names, type Reply } from "./verb.ts";

interface AddOptions {
  id: string;
  title: string;
  spec: string;
  after?: string[];
  reproduce?: string;
  waiver?: string;
  target?: string[];
}

export function cardVerbs(define: Define): void {
  define("add", "add a card", "board", add)
    .requiredOption("--id <id>", "letters, digits and . _ - only: it goes into a branch name")
    .requiredOption("--title <title>", "one line that says what changes")
    .requiredOption("--spec <text>", "what is wrong, and how it should behave")
    .option("--after <ids>", "cards that must be merged first", names)
    .option("--reproduce <command>", "fails while the bug exists")
    .option("--target <branches>", "the branches to change, in place of the base", names)
    .option("--waiver <reason>", "why no test can show this change, which then needs no control break");

  define(
    "depend <card> <on>",
    "make a card wait for another",
    "board",
    async (context, card: string, after: string) => {
      await context.record({ type: "linked", card, after });
      return about(context, card, `${card} waits for ${after}.`);
    },
  );

  define("claim [card]", "take a card, or the next that is ready", "member", claim);

  define(
    "assume <card> <text...>",
    "record what you decided instead of asking",
    "member",
    async (context, card: string, words: string[]) => {
      await context.record({ type: "assumed", card, text: words.join(" ") });
      return about(context, card, "The morning report will list it.");
    },
  );

  const withReason =
    (type: "parked" | "released" | "returned") => async (context: Context, card: string, words: string[]) => {
      await context.record({ type, card, reason: words.join(" ") });
      return about(context, card);
    };
  define("park <card> <reason...>", "set a card aside for a person", "member", withReason("parked"));
  define("release <card> <reason...>", "give up your claim, with your work kept", "member", withReason("released"));
  define("return <card> <reason...>", "as coordinator, send handed-in work back", "member", withReason("returned"));

  define("reopen <card>", "put a parked card back, with fresh attempts", "board", async (context, card: string) => {
    await context.record({ type: "reopened", card });
    return about(context, card);
  });
}

function about({ state }: Context, id: string, text = `${id} is ${cardOf(state, id).state}.`): Reply {
  return { json: cardRow(state, cardOf(state, id)), text };
}

async function add(context: Context, { after = [], waiver, target, ...input }: AddOptions): Promise<Reply> {
  const { createTask } = await import("../../task/create-task.ts");
  const repositories = context.state.settings?.repositories ?? [];
  const targets = target?.map((branch) => ({ branch }));
  const task = createTask({ ...input, repository: repositories[0]?.id, targets }, repositories);
  await context.record({ type: "added", task, after: [...new Set(after)], waiver });
  return about(context, task.id);
}

async function claim(context: Context, wanted: string | undefined): Promise<Reply> {
  const { board, name, command } = context;
  let card = "";
  await board.record(name, (state) => {
    card = wanted ?? offeredTo(state, name)?.id ?? "";
    if (!card && state.members.get(name)?.status === "present") {
      throw refusalError(refuse("card-state", `No card is ready for you. Run: ${command} wait`));
    }
    // Claiming a card again succeeds for its owner, who may never have seen the first answer.
    const held = state.cards.get(card)?.state === "claimed" && state.cards.get(card)?.owner === name;
    return held ? { type: "pulse" } : { type: "claimed", card };
  });
  return about(context, card, `${card} is yours. Run: ${command} checkout ${card}`);
}
