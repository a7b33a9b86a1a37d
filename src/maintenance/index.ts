export { maintainedOffers, type TargetStatus, taskStatus } from "./status.ts";
export { applySweep, planSweep, type SweepResult, type SweepStep } from "./sweep.ts";
