export type { ConnectionOptions } from "./connection.ts";
export { executePlan } from "./execute-plan.ts";
export type * from "./options.ts";
export { renderReport } from "./render-report.ts";
export type * from "./report.ts";
export { reportSchema } from "./report-schema.ts";
export { maintainedOffers, type TargetStatus, taskStatus } from "./status.ts";
export { applySweep, planSweep, type SweepResult, type SweepStep } from "./sweep.ts";
