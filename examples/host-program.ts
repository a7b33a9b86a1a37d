// A small host application: one task, progress as it happens, Ctrl-C, and a report.
// Run it with a script in the model's place: npx tsx examples/host-program.ts
// Or with a real agent:    GEMINI_API_KEY=… npx tsx examples/host-program.ts gemini --acp --skip-trust
import { join } from "node:path";
import { createTask, EverylineError, executePlan, planRun, type RunEvent, renderReport } from "everyline";
import { acpAgent, localHost, localShell, nativeGit } from "everyline/node";
import { sampleAgent, sampleRepository, sampleSettings, sampleTask } from "./sample-repository.ts";
import { shellForScript } from "./shell-for-script.ts";

const { dir, url } = sampleRepository();
const repositories = [sampleSettings];
const [command, ...args] = process.argv.slice(2);

const cancel = new AbortController();
process.once("SIGINT", () => cancel.abort());

function showProgress(event: RunEvent) {
  if (event.type === "turn-started") console.log(`agent: ${event.kind}`);
  if (event.type === "gate-finished") console.log(`${event.branch}: ${event.result.summary}`);
}

try {
  const plan = planRun(createTask(sampleTask, repositories), repositories);
  const report = await executePlan(plan, {
    host: localHost({ dir: join(dir, "pulls"), remotes: { [sampleSettings.id]: url } }),
    agent: command ? acpAgent({ command, args, env: { GEMINI_API_KEY: process.env.GEMINI_API_KEY } }) : sampleAgent,
    git: nativeGit({ dir: join(dir, "work") }),
    shell: command ? localShell() : await shellForScript(),
    signal: cancel.signal,
    onEvent: showProgress,
  });
  console.log(`\n${renderReport(report)}`);
  // One line's failure is a value in the report.
  if (report.targets.some(({ status }) => status === "failed")) process.exitCode = 1;
} catch (error) {
  // What stops the whole run is thrown.
  if (!(error instanceof EverylineError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
}
