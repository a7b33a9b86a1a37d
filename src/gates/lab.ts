import type { GitStore } from "../ports/git-engine.ts";
import type { CommandRun } from "./gate.ts";

/** What a command showed on one tree. */
export interface Observation {
  /** `flaky` where a repeat ended otherwise. `unprepared` where `setup` did not pass, and `run` is then `setup`'s. */
  outcome: CommandRun["outcome"] | "flaky" | "unprepared";
  run: CommandRun;
}

/** The outcomes that would decide something, and so are only believed when a second run agrees. */
export type Confirm = readonly CommandRun["outcome"][];

/** Runs one target's commands on any tree. No tree runs the same command for a second question. */
export interface Lab {
  /** Each command gets a clean checkout and `setup` of its own, so none sees what another left behind. */
  observe(tree: string, command: string, confirm?: Confirm): Promise<Observation>;
  /** The same in a folder that already holds `tree` and has been set up. */
  observeIn(path: string, tree: string, command: string, confirm?: Confirm): Promise<Observation>;
}

export interface LabOptions {
  store: GitStore;
  directory: string;
  setup: string | undefined;
  /** The parent of the throwaway commit that holds a tree, so that `git status` and `git log` make sense. */
  parent: string;
  /** The branches that git shows in the checkouts. */
  branches?: ReadonlyMap<string, string>;
  run(command: string, cwd: string): Promise<CommandRun>;
}

export function createLab({ store, directory, setup, parent, branches, run }: LabOptions): Lab {
  const seen = new Map<string, Promise<Observation>>();
  const once = (tree: string, command: string, observe: () => Promise<Observation>) => {
    const key = `${tree} ${command}`;
    const observation = seen.get(key) ?? observe();
    seen.set(key, observation);
    return observation;
  };

  async function inFolder(path: string, command: string, confirm: Confirm): Promise<Observation> {
    const first = await run(command, path);
    const second = confirm.includes(first.outcome) ? await run(command, path) : first;
    if (second.outcome === first.outcome) return { outcome: first.outcome, run: first };
    return { outcome: "flaky", run: first.outcome === "passed" ? second : first };
  }

  async function inCleanCheckout(tree: string, command: string, confirm: Confirm): Promise<Observation> {
    const author = { name: "everyline", email: "everyline@localhost" };
    const commit = await store.writeCommit({ tree, parents: [parent], message: "The tree under test\n", author });
    const folder = await store.checkout({ directory, commit, branches, scratch: true });
    try {
      if (setup && command !== setup) {
        const prepared = await run(setup, folder.path);
        if (prepared.outcome !== "passed") return { outcome: "unprepared", run: prepared };
      }
      return await inFolder(folder.path, command, confirm);
    } finally {
      await folder.remove();
    }
  }

  // The question is part of the key: one command may be both `verify` and `reproduce`.
  return {
    observe: (tree, command, confirm = []) =>
      once(tree, `${confirm} ${command}`, () => inCleanCheckout(tree, command, confirm)),
    observeIn: (path, tree, command, confirm = []) =>
      once(tree, `${confirm} ${command}`, () => inFolder(path, command, confirm)),
  };
}
