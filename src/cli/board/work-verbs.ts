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
    async (context, card: string, options: { summary?: string }) =>
      (await load()).handIn(context, card, options.summary),
  ).option("--summary <text>", "what you changed and why, for the commit and the pull request");

  define(
    "verify <card>",
    "repeat the checks on another's work, and give the verdict",
    "member",
    async (context, card: string, options: { reject?: string }) => (await load()).verify(context, card, options.reject),
  ).option("--reject <reason>", "reject it for what you have read, with no run");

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
