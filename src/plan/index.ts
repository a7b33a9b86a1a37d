export { type Admission, admitRun, type Runner } from "./admit-run.ts";
export { capabilities } from "./capabilities.ts";
export { type TargetLayout, targetLayout } from "./layout.ts";
export { planRun } from "./plan-run.ts";
export { renderPlan } from "./render-plan.ts";
export { planSchema } from "./schema.ts";
export type * from "./types.ts";
