// One task on a real package's real lines. `npm run demo -- --help` lists the options.
import { mkdirSync, mkdtempSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { createTask, executePlan, planRun, renderReport } from "everyline";
import { acpAgent, localHost, localShell, nativeGit, type SandboxOptions } from "everyline/node";
import { parseCommandString } from "execa";
import { shellForScript } from "../shell-for-script.ts";
import { cases, prepareCase } from "./cases.ts";
import { showProgress } from "./progress.ts";
import { replayAgent } from "./replay.ts";
import { asBackport } from "./source.ts";

const program = new Command("npm run demo --")
  .description("Backports a real fix to every line of a real package, with a pull request for each line that has it.")
  .addOption(new Option("--case <name>", "the package").choices(cases.map((each) => each.package)).default("qs"))
  .option(
    "--agent <command>",
    'a real agent that speaks the Agent Client Protocol, such as "gemini --acp --skip-trust"',
  )
  .option("--env <names...>", "the environment variables to pass to that agent, such as GEMINI_API_KEY")
  .showHelpAfterError()
  .parse();
const flags = program.opts<{ case: string; agent?: string; env?: string[] }>();

function realAgent(line: string, env: Record<string, string | undefined>, sandbox: SandboxOptions) {
  const [command = "", ...args] = parseCommandString(line);
  return {
    agent: acpAgent({ command, args, env, sandbox }),
    notice: `The agent is ${command}. It and the checks run in a sandbox.`,
  };
}

function namedVariables() {
  const names = flags.env?.flatMap((name) => name.split(",")).filter(Boolean) ?? [];
  if (names.length > 0 && !flags.agent) throw new Error("--env is for a real agent: add --agent.");
  if (names.some((name) => name.includes("="))) throw new Error("--env takes names alone. Export the values first.");
  const unset = names.filter((name) => !process.env[name]);
  if (unset.length > 0) throw new Error(`Not set in the environment: ${unset.join(", ")}.`);
  return Object.fromEntries(names.map((name) => [name, process.env[name]]));
}

async function demo(signal: AbortSignal) {
  const variables = namedVariables();
  // A folder per run, so that a second run never deletes what a real agent was paid for.
  const out = fileURLToPath(new URL("../../.out/demo", import.meta.url));
  mkdirSync(out, { recursive: true });
  const dir = mkdtempSync(join(out, `${flags.case}-`));

  console.log(`Making a repository from the releases of ${flags.case}, which are downloaded once.`);
  const bug = await prepareCase(flags.case, dir);
  const { agent, notice } = flags.agent
    ? realAgent(flags.agent, { ...bug.env, ...variables }, bug.sandbox)
    : replayAgent(bug);
  console.log(`The code is ${bug.credit}\n\nTask: ${bug.title}\n${notice}`);

  const checks = { env: bug.env, sandbox: bug.sandbox };
  const { task, settings } = await asBackport(bug, dir);
  const plan = planRun(createTask(task, [settings]), [settings]);
  const report = await executePlan(plan, {
    host: localHost({ dir: join(dir, "pulls"), remotes: { [bug.settings.id]: bug.origin } }),
    agent,
    git: nativeGit({ dir: join(dir, "work") }),
    shell: flags.agent ? localShell(checks) : await shellForScript(checks),
    concurrency: 2,
    signal,
    onEvent: showProgress(bug.settings.maintainedBranches),
  });

  const pulls = relative(".", join(dir, "pulls"));
  console.log(`\n${renderReport(report)}`);
  if (report.targets.some(({ status }) => status === "opened")) {
    console.log(`\nEach pull request is a Markdown file, with its diff beside it:\n  less ${pulls}/*/*/1.diff`);
  }
  return report.targets.every(({ status }) => status !== "failed");
}

const interrupt = new AbortController();
process.once("SIGINT", () => interrupt.abort());
try {
  if (!(await demo(interrupt.signal))) process.exitCode = 1;
} catch (error) {
  console.error(`\n${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
