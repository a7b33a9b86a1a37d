import type { CheckRunner } from "../checks/check-runner.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import type { GitStore } from "../ports/git-engine.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { GateContext } from "./gate.ts";
/** A target, with what its trees are judged against. */
export interface GateSubject {
  task: Plan["task"];
  target: PlanTarget;
  store: GitStore;
  runner: CheckRunner;
  /** The tree of the line without the task's work: in a revision, that of the merge base. */
  baseTree: string;
  /** The tree that this run's work started from. */
  startTree: string;
  /** The commits of the task's lines and references in the target's repository. It may have to fetch them. */
  relatedCommits(): Promise<string[]>;
}

/** What everyline's own gates see: all that a host application's gate does, and the means to try other trees too. */
export interface GateInput extends GateContext, GateSubject {
  tree: string;
  secrets: Secrets;
}
