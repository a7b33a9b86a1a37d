import { DEFAULT_AUTHOR } from "../change/default-author.ts";
import type { GitFolder, GitStore } from "../ports/git-engine.ts";
import type { CommandRun } from "./run-command.ts";

/** What a command showed on one tree. */
export interface Observation {
  /** `flaky` where a repeat ended otherwise. `unprepared` where `setup` did not pass, and `run` is then `setup`'s. */
  outcome: CommandRun["outcome"] | "flaky" | "unprepared";
  run: CommandRun;
}

/** The outcomes that the caller will use as evidence. A run that ends in one is repeated, to rule out flakiness. */
export type Confirm = readonly CommandRun["outcome"][];

/** Runs one target's commands on any tree. It remembers each answer, so asking twice runs nothing again. */
export interface CheckRunner {
  /** Every run, a repeat too, gets a clean checkout and `setup` of its own, so none sees what another left behind. */
  observe(tree: string, command: string, confirm?: Confirm): Promise<Observation>;
}

export interface CheckRunnerOptions {
  store: GitStore;
  directory: string;
  setup: string | undefined;
  /** The parent of the throwaway commit that holds a tree, so that `git status` and `git log` make sense. */
  parent: string;
  /** The branches that git shows in the checkouts. */
  branches?: ReadonlyMap<string, string>;
  run(command: string, folder: GitFolder): Promise<CommandRun>;
}

export function createCheckRunner({ store, directory, setup, parent, branches, run }: CheckRunnerOptions): CheckRunner {
  const seen = new Map<string, Promise<Observation>>();

  async function runOnce(tree: string, command: string): Promise<Observation> {
    const author = DEFAULT_AUTHOR;
    const commit = await store.writeCommit({ tree, parents: [parent], message: "The tree under test\n", author });
    const folder = await store.checkout({ directory, commit, branches, scratch: true });
    try {
      if (setup && command !== setup) {
        const prepared = await run(setup, folder);
        if (prepared.outcome !== "passed") return { outcome: "unprepared", run: prepared };
      }
      const result = await run(command, folder);
      return { outcome: result.outcome, run: result };
    } finally {
      await folder.remove();
    }
  }

  async function confirmed(tree: string, command: string, confirm: Confirm): Promise<Observation> {
    const first = await runOnce(tree, command);
    const second = confirm.some((outcome) => outcome === first.outcome) ? await runOnce(tree, command) : first;
    if (second.outcome === first.outcome) return first;
    return { outcome: "flaky", run: (first.outcome === "passed" ? second : first).run };
  }

  return {
    observe(tree, command, confirm = []) {
      // `confirm` is part of the key: one command may be both `verify` and `reproduce`, and only one is repeated.
      const key = `${tree} ${confirm} ${command}`;
      const observation = seen.get(key) ?? confirmed(tree, command, confirm);
      seen.set(key, observation);
      return observation;
    },
  };
}
