import type { Plan, PlanTarget } from "../plan/types.ts";
import type { Author } from "../ports/git-engine.ts";

export interface ShapeContext {
  task: Plan["task"];
  target: PlanTarget;
}

/** How the host application wants commits and pull requests to read. */
export interface Style {
  /** The git host may have to be asked, which a run that commits nothing is spared. */
  author(): Promise<Author>;
  signOff: boolean;
  sign?(payload: string): Promise<string>;
  shape: Partial<Record<"title" | "body" | "commitMessage", (text: string, about: ShapeContext) => string>>;
}
