// Usage: npm run submit -- PLAN.json
import { readFileSync } from "node:fs";
import { Client, Connection } from "@temporalio/client";
import { type Plan, renderReport } from "everyline";
import { DISPATCH_QUEUE } from "./queues.ts";
import type { runPlan } from "./workflows.ts";

async function submit(file: string | undefined) {
  if (!file) throw new Error("Usage: npm run submit -- PLAN.json");
  const plan: Plan = JSON.parse(readFileSync(file, "utf8").trim());
  const client = new Client({ connection: await Connection.connect({ address: process.env.TEMPORAL_ADDRESS }) });
  const run = await client.workflow.start<typeof runPlan>("runPlan", {
    taskQueue: DISPATCH_QUEUE,
    // Temporal refuses a second run of a task while one is going, and takes a revision afterwards.
    workflowId: `everyline-${plan.task.id}`,
    args: [plan],
  });
  process.on("SIGINT", () => run.cancel());
  console.log(`Started ${run.workflowId}. Ctrl-C cancels it.`);
  const report = await run.result();
  console.log(renderReport(report));
  return report.targets.some(({ status }) => status === "failed") ? 1 : 0;
}

process.exitCode = await submit(process.argv[2]).catch((error) => {
  for (let cause = error; cause instanceof Error; cause = cause.cause) console.error(cause.message);
  return 1;
});
