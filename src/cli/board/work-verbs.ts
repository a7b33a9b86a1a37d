import { type Command, InvalidArgumentError } from "commander";
import { oneLine } from "../../text/plain.ts";
import type { Define } from "./verb.ts";

// Only these verbs need git and the gates, so the others are spared the time that it takes to load them.
const load = () => import("./work.ts");

export function workVerbs(define: Define): void {
  define("checkout <card>", "give your card its folder, set up and ready", "member", async (context, card: string) =>
    (await load()).checkout(context, card),
  );

  define(
    "hand-in <card>",
    "run the checks and the control break, then push",
    "member",
    async (context, card: string, { summary, test, risk }: { summary?: string; test?: string; risk?: string[] }) =>
      (await load()).handIn(context, card, { summary, test, risks: risk }),
  )
    .option("--summary <text>", "what you changed and why, for the commit and the pull request")
    .option("--test <command>", "runs your new tests, where the board's verify command does not", (text) =>
      within(2000, text.trim()),
    )
    .option("--risk <text>", "what a reviewer should check; repeat it for each", addRisk);

  define(
    "inspect <card>",
    "as its verifier, get a hand-in's diff and a scratch checkout",
    "member",
    async (context, card: string) => (await load()).inspect(context, card),
  );

  define(
    "verify <card>",
    "repeat the checks on another's work, and give the verdict",
    "member",
    async (context, card: string, options: { reject?: string; reproduce?: string }, verb: Command) => {
      if (options.reproduce !== undefined && options.reject === undefined)
        verb.error("error: --reproduce goes with --reject");
      return (await load()).verify(context, card, options);
    },
  )
    .option("--reject <reason>", "reject it for what you have found")
    .option(
      "--reproduce <command>",
      "fails on the hand-in, and must pass on every later attempt; files that you added to the scratch checkout go with it",
    );

  define(
    "merge <card>",
    "as coordinator, check a verified card on the base, and merge it",
    "member",
    async (context, card: string) => (await load()).merge(context, card),
  );

  define(
    "run <command...>",
    "run a long command, after --, without counting as silent",
    "member",
    async (context, command: string[]) => (await load()).run(context, command),
  );

  define(
    "cleanup",
    "remove merged cards' folders and branches",
    "board",
    async (context, options: { dryRun?: boolean }) => (await load()).cleanup(context, options),
  ).option("--dry-run", "only say what would be removed");
}

// These limits are those of an agent's reply.
function addRisk(text: string, earlier: string[] = []): string[] {
  if (earlier.length === 10) throw new InvalidArgumentError("Give at most 10 risks.");
  return [...earlier, within(500, oneLine(text))];
}

function within(length: number, text: string): string {
  if (text && text.length <= length) return text;
  throw new InvalidArgumentError(`Give 1 to ${length} characters.`);
}
