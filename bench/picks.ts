// Three clean lines with no checks: a backport, against a script that clones, cherry-picks, pushes and opens each.
import { execFile } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { createTask, executePlan, planRun } from "everyline";
import { nativeGit } from "everyline/node";
import { memoryHost } from "everyline/testing";
import { startGitServer } from "../test/support/git-server.ts";
import { env, git } from "./git.ts";
import { prepareOrigin, type Settings, scratch } from "./origin.ts";
import { printTargets } from "./tables.ts";

const ID = "bench/origin";
const exec = (cwd: string, ...args: string[]) => promisify(execFile)("git", args, { cwd, env });

export async function run(settings: Settings): Promise<void> {
  const origin = await prepareOrigin(settings);
  const url = `${(await startGitServer(scratch)).url}/${basename(origin.path)}`;
  const [main, ...others] = origin.lines.toReversed();
  const lines = others.slice(0, 3).map(({ branch }) => branch);

  // The fix edits a file that all these lines share with main, so that each pick is clean.
  const differing = lines.flatMap((line) => git(origin.path, "diff", "--name-only", main.branch, line).split("\n"));
  const file = git(origin.path, "ls-tree", "-r", "--name-only", main.branch)
    .split("\n")
    .find((path) => !differing.includes(path));
  const clone = mkdtempSync(join(scratch, "fix-"));
  git(clone, "clone", "--quiet", `--branch=${main.branch}`, origin.path, ".");
  appendFileSync(join(clone, file), "\n// fixed\n");
  git(clone, "commit", "--quiet", "--all", "--message=Fix");
  git(clone, "push", "--quiet", "origin", "HEAD:refs/heads/bench-main");
  const fix = git(clone, "rev-parse", "HEAD");
  rmSync(clone, { recursive: true });

  const repositories = [{ id: ID, defaultBranch: "bench-main", maintainedBranches: lines }];
  const ways = {
    async script(host, id: string, dir: string) {
      const backport = async (base: string, i: number) => {
        const [folder, head] = [join(dir, String(i)), `everyline/${id}/${base}`];
        await exec(dir, "clone", "--quiet", "--depth=1", `--branch=${base}`, url, folder);
        await exec(folder, "fetch", "--quiet", "--depth=2", "origin", "bench-main");
        await exec(folder, "cherry-pick", "-x", fix);
        await exec(folder, "push", "--quiet", "origin", `HEAD:refs/heads/${head}`);
        await host.openPullRequest({ repository: ID, head, base, headCommit: "", title: "Fix", body: "" });
        await promisify(execFile)("rm", ["-rf", folder]);
      };
      await Promise.all(lines.map(backport));
    },
    async everyline(host, id: string, dir: string) {
      const input = { id, title: "Fix", spec: "Backport it.", repository: ID, targets: "maintained" as const };
      const task = createTask({ ...input, source: { commits: [fix] } }, repositories);
      await executePlan(planRun(task, repositories), { host, git: nativeGit({ dir }) });
    },
  };

  const seconds = { script: [], everyline: [] };
  for (let round = 0; round < (settings.rounds ?? 5); round++) {
    for (const name of round % 2 ? ["script", "everyline"] : ["everyline", "script"]) {
      const host = memoryHost({ remotes: { [ID]: url } });
      const start = performance.now();
      await ways[name](host, `${name}-${round}`, mkdtempSync(join(scratch, "work-")));
      seconds[name].push((performance.now() - start) / 1000);
      const changed = host.pullRequests.map(({ base, head }) => git(origin.path, "diff", "--name-only", base, head));
      if (changed.join() !== lines.map(() => file).join()) throw new Error(`${name} did not backport the fix.`);
      for (const { head } of host.pullRequests) git(origin.path, "branch", "-D", head);
    }
  }
  git(origin.path, "branch", "-D", "bench-main");
  const [script, everyline] = Object.values(seconds).map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
  console.log(
    `Medians: the script ${script.toFixed(2)} s, with its lines side by side; everyline ${everyline.toFixed(2)} s`,
  );
  printTargets([["three clean lines, against the script", everyline / script, 1]]);
}
