import { applyFix, exec, job, timedPerLine } from "./job.mjs";

await timedPerLine(async (folder, branch) => {
  const depth = job.depth ? [`--depth=${job.depth}`] : [];
  await exec("git", ["clone", "--quiet", ...depth, `--branch=${branch}`, job.url, folder]);
  await applyFix(folder, branch);
  const git = (...args) => exec("git", args, { cwd: folder });
  await git("add", "--all");
  await git("commit", "--quiet", "--message=Fix");
  await git("push", "--quiet", "origin", `HEAD:refs/heads/bench-fix/${branch}`);
});
