// What the command asks of the checkout that it stands in, and of that checkout's remote.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { locate, runRemote } from "../adapters/git/program/remote.ts";
import { remoteError } from "../adapters/git/program/remote-error.ts";
import { runGit } from "../adapters/git/program/run-git.ts";
import type { Remote } from "../ports/git-host.ts";

export function rootOfCheckout(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : rootOfCheckout(dirname(folder));
}

/** What git prints, or undefined where it fails. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const { ok, stdout } = await runGit(args, { cwd, env: process.env });
  return ok ? String(stdout).trim() : undefined;
}

export interface RemoteBranches {
  /** There is none in an empty repository. */
  defaultBranch?: string;
  branches: string[];
}

export async function readBranches(given: Remote, signal: AbortSignal): Promise<RemoteBranches> {
  const remote = locate(given);
  const args = ["ls-remote", "--symref", "--", remote.url, "HEAD", "refs/heads/*"];
  const { ok, stdout, stderr } = await runRemote(remote, args, { signal });
  if (!ok) throw remoteError(remote, stderr);
  return {
    defaultBranch: /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(String(stdout))?.[1],
    branches: String(stdout).match(/(?<=^\w+\trefs\/heads\/).+/gm) ?? [],
  };
}
