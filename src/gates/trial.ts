import type { Lab } from "../checks/check-runner.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import type { GitStore } from "../ports/git-engine.ts";
import type { GateContext } from "./gate.ts";

/** A target, with what its trees are judged against. */
export interface Subject {
  task: Plan["task"];
  target: PlanTarget;
  store: GitStore;
  lab: Lab;
  /** The tree of the line without the task's work: in a revision, that of the merge base. */
  baseTree: string;
  /** The tree that this run's work started from. */
  startTree: string;
  signal: AbortSignal;
  /** The git host's, the agent's and the shell's, which no scanner may recognise. */
  credentials: ReadonlySet<string>;
  mask(text: string): Promise<string>;
}

/** What everyline's own gates see: a host's context, and the means to try other trees too. */
export interface Trial extends GateContext, Subject {
  tree: string;
}
