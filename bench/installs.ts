import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { createTask, executePlan, planRun, renderReport } from "../dist/index.js";
import { localShell, nativeGit } from "../dist/node.js";
import { memoryHost, scriptedAgent } from "../dist/testing.js";
import { columns } from "../src/text/plain.ts";
import { env as gitEnv } from "./git.ts";
import { median } from "./measure.ts";
import { type Settings, scratch } from "./origin.ts";
import { INSTALL, LINES, npmCache, prepareRealPackage, VERIFY } from "./real-package.ts";
import { printTargets } from "./tables.ts";

type Package = Awaited<ReturnType<typeof prepareRealPackage>>;

const npm = { npm_config_cache: npmCache, npm_config_update_notifier: "false" };

/** The headline: a whole run on a real package, against the least that anyone could do by hand. */
export async function run({ rounds = 1 }: Settings): Promise<void> {
  const bug = await prepareRealPackage(mkdtempSync(join(scratch, "qs-")));
  const ways = [onceEach, wholeRun];
  const samples = ways.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const i of round % 2 ? [1, 0] : [0, 1]) samples[i].push(await timed(() => ways[i](bug, `fix-${round}`)));
  }
  const [byHand, ours] = samples.map(median);
  const row = (name: string, seconds: number) => [name, (seconds / byHand).toFixed(2), seconds.toFixed(1), `${rounds}`];
  const rows = [row("clone, install and test each line once", byHand), row("everyline, in the sandbox", ours)];
  console.log(`${columns([["way", "ratio", "seconds", "rounds"], ...rows])}\n`);
  printTargets([["a run, against cloning, installing and testing each line once", ours / byHand, 2]]);
}

async function timed(work: () => Promise<void>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function onceEach({ origin }: Package): Promise<void> {
  const script = `git clone --quiet --branch="$1" "$2" line && cd line && ${INSTALL} && ${VERIFY} && rm -rf "$PWD"`;
  for (const line of LINES) {
    const cwd = mkdtempSync(join(scratch, "by-hand-"));
    const env = { ...gitEnv, ...npm, HOME: cwd };
    await execa("sh", ["-c", script, "sh", line, origin], { cwd, env, extendEnv: false, detached: true });
  }
}

async function wholeRun(bug: Package, id: string): Promise<void> {
  const checks = { install: INSTALL, verify: VERIFY };
  const repositories = [{ ...bug.settings, maintainedBranches: LINES, checks }];
  let installs = 0;
  const report = await executePlan(planRun(createTask({ ...bug.task, id }, repositories), repositories), {
    host: memoryHost({ remotes: { [bug.settings.id]: bug.origin } }),
    agent: scriptedAgent({ implement: bug.implement }),
    git: nativeGit({ dir: mkdtempSync(join(scratch, "work-")) }),
    shell: localShell({ env: { ...bug.env, ...npm }, sandbox: { read: [bug.env.CHECKS], write: [npmCache] } }),
    onEvent(event) {
      if (event.type === "command-started" && event.command === INSTALL) installs++;
    },
  });
  const isSound = ({ status, proven, warnings, gates }) =>
    status === "opened" &&
    proven &&
    warnings.length === 0 &&
    gates.find(({ gate }) => gate === "verify").status === "passed";
  if (!report.targets.every(isSound)) throw new Error(renderReport(report, { evidence: true }));
  console.log(`${renderReport(report, { seconds: true })} ${installs} installs.\n`);
}
