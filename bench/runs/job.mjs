import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";

/** What bench/measure.ts asks of this process. */
export const job = JSON.parse(process.argv[2]);

/** In a session of its own, like nativeGit's commands. On a busy machine, Linux shares the cores out by session. */
export async function exec(command, args, options) {
  const child = spawn(command, args, { ...options, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (code !== 0) throw new Error(`${command} ${args[0]} failed.`);
  return { stdout };
}

const counts = {};

/** Every way pays for this once per line, the floor too. */
export async function countFiles(folder, branch) {
  const find = [".", "-path", "./.git", "-prune", "-o", "!", "-type", "d", "-print0"];
  counts[branch] = (await exec("find", find, { cwd: folder })).stdout.split("\0").length - 1;
}

export async function applyFix(folder, branch) {
  await countFiles(folder, branch);
  await appendFile(join(folder, job.lines.find((line) => line.branch === branch).file), `\n${job.fix}`);
}

/** Reports the time that `work` takes. Node's start and the script's imports come before it. */
export async function timed(work) {
  const { user, system } = process.cpuUsage();
  const start = performance.now();
  const { steps } = (await work()) ?? {};
  const seconds = (performance.now() - start) / 1000;
  console.log(
    JSON.stringify({
      seconds,
      steps,
      counts,
      startup: (user + system) / 1e6,
      memory: process.resourceUsage().maxRSS * 1024,
    }),
  );
}

/** Times `work` on all lines at once, each in a folder of its own that is then removed. */
export function timedPerLine(work) {
  const line = async ({ branch }, i) => {
    const folder = join(job.dir, String(i));
    await work(folder, branch);
    await exec("rm", ["-rf", folder]);
  };
  return timed(() => Promise.all(job.lines.map(line)));
}
