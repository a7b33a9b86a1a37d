import { devNull } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { PreparedCase } from "./cases.ts";

/** Makes the case a backport: the newest line's fix is merged to a new `main`, and the task carries it to the lines. */
export async function asBackport(bug: PreparedCase, dir: string) {
  const newest = bug.settings.defaultBranch;
  const path = join(dir, "main");
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  await execa({ env, extendEnv: false })`git clone --branch ${newest} ${bug.origin} ${path}`;
  await bug.applyFix({ branch: newest, path });

  const git = execa({ cwd: path, env, extendEnv: false });
  await git`git -c user.name=Fixture -c user.email=fixture@example.invalid commit --all --message ${bug.title}`;
  await git`git push origin HEAD:refs/heads/main`;
  const { stdout: commit } = await git`git rev-parse HEAD`;
  return { task: { ...bug.task, source: { commits: [commit] } }, settings: { ...bug.settings, defaultBranch: "main" } };
}
