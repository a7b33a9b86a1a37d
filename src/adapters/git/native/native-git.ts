import { resolve } from "node:path";
import * as z from "zod";
import { EverylineError } from "../../../errors.ts";
import type { GitEngine } from "../../../ports/git-engine.ts";
import { localEnvironment } from "./environment.ts";
import { listBranches, locate } from "./remote.ts";
import { failed, runGit } from "./run-git.ts";
import { asEverylineError, openWorkspace } from "./workspace.ts";

export interface NativeGitOptions {
  /** Where workspaces are made. It is created if need be. */
  dir: string;
  /** Keeps what was fetched for later runs. Simultaneous runs may share it. */
  cacheDir?: string;
  /** How many commits of each line the agent can see. The default is 50. */
  history?: number | "full";
}

const folder = z.string("must be a folder's path").min(1, "must be a folder's path");
const depth = 'must be a whole number of commits, at least 1, or "full"';
const optionsSchema = z.strictObject({
  dir: folder,
  cacheDir: folder.optional(),
  history: z.union([z.int32(depth).min(1, depth), z.literal("full")], depth).default(50),
});

/** The git engine that runs the `git` program, version 2.33 or later. */
export function nativeGit(options: NativeGitOptions): GitEngine {
  const { dir, cacheDir, history } = parseOptions(options);
  const settings = { dir: resolve(dir), cacheDir: cacheDir && resolve(cacheDir), history };
  let isUsable = false;

  return {
    listBranches: async (remote, { signal } = {}) => listBranches(locate(remote), { signal }).catch(asEverylineError),
    async open(name, { signal } = {}) {
      if (!isUsable) await checkVersion().catch(asEverylineError);
      isUsable = true;
      return openWorkspace(name, settings, signal).catch(asEverylineError);
    },
  };
}

function parseOptions(options: NativeGitOptions) {
  const { data, error } = optionsSchema.safeParse(options);
  if (data) return data;
  const issues = error.issues.map(({ path, message }) => ({ path: path.map(String), message }));
  const list = issues.map(({ path, message }) => [...path, message].join(" ")).join("; ");
  throw new EverylineError("invalid-options", `nativeGit: ${list}.`, { issues });
}

/** An older git would silently ignore the variables that keep the operator's settings out. */
async function checkVersion(): Promise<void> {
  const { ok, stdout, stderr } = await runGit(["version"], { env: localEnvironment() });
  if (!ok) throw failed("version", stderr);
  const [version, major, minor] = /(\d+)\.(\d+)/.exec(String(stdout)) ?? [];
  if (Number(major) * 1000 + Number(minor) < 2033) {
    throw new EverylineError("git-unsupported", `nativeGit needs git 2.33 or later, and this is ${version}.`);
  }
}
