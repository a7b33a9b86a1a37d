import { DEFAULT_AUTHOR } from "../change/default-author.ts";
import type { TreeReader } from "../change/tree-reader.ts";
import type { GitFolder, GitStore } from "../ports/git-engine.ts";
import type { Checks } from "../task/types.ts";
import { head } from "../text/plain.ts";
import { missingScript } from "./missing-script.ts";
import { readResults } from "./read-results.ts";
import type { CommandResult, CommandRun } from "./run-command.ts";
import { findScripts, type Scripts } from "./scripts.ts";
import { type TestResults, testsThat } from "./test-results.ts";
/** What a command showed on one tree. */
export interface Observation {
  /** `flaky` where a repeat ended otherwise. `unprepared` where `setup` did not pass, and `run` is then `setup`'s. */
  outcome: CommandRun["outcome"] | "flaky" | "unprepared";
  run: CommandRun;
  tests?: TestResults;
  /** Set where the command's program or script was not there. */
  cannotStart?: boolean;
}

/** Runs one target's commands on any tree. */
export interface CheckRunner {
  /**
   * Each run gets a clean checkout and `setup`, so none sees what another left behind. The answer is remembered: to run
   * the same command on the same tree again, name another `occasion`.
   */
  observe(tree: string, command: string, occasion?: string): Promise<Observation>;
  /** The files that the command would run in that tree. */
  scriptsOf(tree: string, command: string): Promise<Scripts>;
}

export interface CheckRunnerOptions {
  store: GitStore;
  trees: TreeReader;
  directory: string;
  checks: Checks;
  /** The parent of the throwaway commit that holds a tree, so that `git status` and `git log` make sense. */
  parent: string;
  /** The branches that git shows in the checkouts. */
  branches?: ReadonlyMap<string, string>;
  run(command: string, folder: GitFolder): Promise<CommandResult>;
}

export function createCheckRunner(options: CheckRunnerOptions): CheckRunner {
  const { store, trees, directory, checks, parent, branches, run } = options;
  const seen = new Map<string, Promise<Observation>>();
  const scriptsOf = (tree: string, command: string) => findScripts(command, (path) => trees.text(tree, path));

  async function inCleanCheckout(tree: string, command: string): Promise<Observation> {
    const author = DEFAULT_AUTHOR;
    const commit = await store.writeCommit({ tree, parents: [parent], message: "The tree under test\n", author });
    const folder = await store.checkout({ directory, commit, branches, scratch: true });
    try {
      const prepared = checks.setup && command !== checks.setup && (await run(checks.setup, folder)).run;
      if (prepared && prepared.outcome !== "passed") return { outcome: "unprepared", run: prepared };
      return await observeIn(folder, tree, command);
    } finally {
      await folder.remove();
    }
  }

  async function observeIn(folder: GitFolder, tree: string, command: string): Promise<Observation> {
    const takeResults = async () => (checks.results && (await folder.takeFiles?.([checks.results]))) || [];
    // A results file that is committed, or that `setup` wrote, says nothing about this run.
    await takeResults();
    const { run: result, output, cannotStart } = await run(command, folder);
    const tests = await readResults(output, await takeResults(), folder.path);
    const mayLackScript = result.outcome === "failed" && !testsThat("passed", tests).length;
    const missing =
      mayLackScript && missingScript(await scriptsOf(tree, command), await trees.files(tree), result.output);
    if (!missing) return { outcome: result.outcome, run: result, tests, cannotStart };
    const ending = `could not find its script ${head(missing, 200)}`;
    return { outcome: "broken", run: { ...result, outcome: "broken", ending }, cannotStart: true };
  }

  return {
    scriptsOf,
    observe(tree, command, occasion = "") {
      const key = JSON.stringify([tree, command, occasion]);
      const observation = seen.get(key) ?? inCleanCheckout(tree, command);
      seen.set(key, observation);
      return observation;
    },
  };
}

/** Both a pass and a failure are used as evidence, so both are repeated to rule out flakiness. */
export async function observeTwice(runner: CheckRunner, tree: string, command: string): Promise<Observation> {
  const first = await runner.observe(tree, command);
  if (isBroken(first)) return first;
  const second = await runner.observe(tree, command, "repeat");
  if (second.outcome === first.outcome) return first;
  return { outcome: "flaky", run: (first.outcome === "passed" ? second : first).run };
}

export function isBroken({ outcome }: Observation): boolean {
  return outcome === "broken" || outcome === "unprepared";
}
