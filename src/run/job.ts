import { createLab } from "../checks/check-runner.ts";
import type { Subject } from "../gates/trial.ts";
import type { PlanTarget } from "../plan/types.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import type { PullRequest } from "../ports/git-host.ts";
import type { Run } from "./context.ts";
import type { Standing } from "./standing.ts";

/** One target's work in one attempt: where it starts, and what the remote held then. */
export interface Job extends Subject {
  /** The commit that the work goes on top of. */
  start: string;
  /** The work branch's tip, where it exists. A push is refused if it has moved. */
  expected?: string;
  /** Whether the branch already holds work of this task. */
  resumed: boolean;
  /** The marks of what that work carried out. */
  done: string[];
  pullRequest?: PullRequest;
  /** The other branches that git shows in this target's checkouts. */
  branches: ReadonlyMap<string, string>;
}

export async function createJob(
  run: Run,
  workspace: GitWorkspace,
  { target, standing }: { target: PlanTarget; standing: Standing & { action: "implement" | "revise" | "describe" } },
  fetched: ReadonlyMap<string, string> = new Map(),
): Promise<Job> {
  const store = workspace.store(target.repository);
  const fresh = standing.action === "implement";
  const start = fresh ? standing.base : standing.tip;
  const { tree: startTree } = await store.readCommit(start);
  const branches = new Map([...fetched].filter(([name]) => name !== target.workBranch));
  return {
    task: run.plan.task,
    target,
    store,
    signal: run.signal,
    mask: run.mask,
    credentials: run.credentials,
    start,
    startTree,
    baseTree: fresh ? startTree : (await store.readCommit(standing.mergeBase)).tree,
    branches,
    ...(fresh
      ? { resumed: false, expected: standing.marker, done: [] }
      : { resumed: true, expected: start, done: standing.done, pullRequest: standing.pullRequest }),
    lab: createLab({
      store,
      branches,
      directory: target.directory,
      setup: target.checks.setup,
      parent: start,
      run: (command, cwd) => run.command(command, cwd, target),
    }),
  };
}
