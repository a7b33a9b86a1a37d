// Plain Node resolves these names to dist/, so this measures the package as users get it.
import fs from "node:fs";
import { createTask, executePlan, planRun } from "everyline";
import { memoryHost, scriptedAgent } from "everyline/testing";
import { applyFix, exec, job, timed } from "./job.mjs";

const engines = {
  async nativeGit() {
    const { localShell, nativeGit } = await import("everyline/node");
    return {
      git: nativeGit({ dir: job.dir, cacheDir: job.cacheDir, history: job.history }),
      shell: localShell({ sandbox: false }),
    };
  },
  async isomorphicGit() {
    const { isomorphicGit } = await import("everyline/isomorphic");
    const { default: http } = await import("isomorphic-git/http/node");
    return { git: isomorphicGit({ fs, http, dir: job.dir }) };
  },
};

async function implement({ checkouts }) {
  await Promise.all(checkouts.map(({ path, branch }) => applyFix(path, branch)));
  if (!job.moveBase) return;
  const git = async (...args) => (await exec("git", args, { cwd: job.path })).stdout.trim();
  for (const ref of checkouts.map(({ branch }) => `refs/heads/${branch}`)) {
    await git("update-ref", ref, await git("commit-tree", "-p", ref, "-m", "Move on", `${ref}^{tree}`));
  }
}

const id = "bench/origin";
const lines = job.lines.map(({ branch }) => branch);
const repositories = [{ id, defaultBranch: lines.at(-1), maintainedBranches: lines, checks: { verify: job.verify } }];
const input = { id: "fix", title: "Fix", spec: "Add a line.", repository: id, targets: "maintained" };
const plan = planRun(createTask(input, repositories), repositories);
const remotes = { [id]: job.url };
const options = {
  host: job.pulls ? (await import("everyline/node")).localHost({ dir: job.pulls, remotes }) : memoryHost({ remotes }),
  agent: scriptedAgent({ implement }),
  ...(await engines[job.engine ?? "nativeGit"]()),
};

await timed(async () => {
  const { targets, seconds } = await executePlan(plan, options);
  const failed = targets.find(({ status }) => status !== "opened");
  if (failed) throw new Error(JSON.stringify(failed));
  return seconds;
});
