import type { GitStore, PushResult } from "../../../ports/git-engine.ts";
import type { Remote } from "../../../ports/git-host.ts";
import { checkId } from "../commit-object.ts";
import { redacted } from "../failures.ts";
import type { Config } from "./environment.ts";
import { listBranches, runRemote } from "./remote.ts";
import { remoteError } from "./remote-error.ts";
import type { Repository } from "./repository.ts";

/** Each undoes a setting of the operator's that would push more than the one branch, or ask for a key. */
const ONLY_THE_BRANCH = ["--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--no-force-if-includes"];

export async function push(
  { path: gitDir, signal }: Repository,
  remote: Remote,
  { branch, commit, expected }: Parameters<GitStore["push"]>[1],
): Promise<PushResult> {
  const ref = `refs/heads/${branch}`;
  // An unforced push would fast-forward a branch that has appeared, or bring back one that was deleted.
  const lease = `--force-with-lease=${ref}:${expected ? checkId(expected) : ""}`;
  const refspec = `${commit ? checkId(commit) : ""}:${ref}`;
  const config: Config = [
    // Once the base has moved, the remote advertises no commit that we know, and git would upload the whole tree.
    ["push.negotiate", String(Boolean(commit))],
    ["push.pushOption", ""],
  ];
  const { stdout, stderr } = await runRemote(
    remote,
    ["push", "--porcelain", ...ONLY_THE_BRANCH, lease, "--", remote.url, refspec],
    { gitDir, signal, config },
  );

  const [, flag, summary = ""] = /^(.)\t[^\t]*\t(.*)$/m.exec(stdout.toString()) ?? [];
  if (flag === undefined || summary.startsWith("[remote failure]")) throw remoteError(remote, stderr);
  // Git skips the lease when the branch is already at the commit.
  if (flag === "=") return { status: commit === expected ? "pushed" : "stale" };
  if (flag !== "!") return { status: "pushed" };
  if (summary.includes("(stale info)")) return { status: "stale" };
  // Servers word a lost race in many ways, so read the branch again to see whether somebody else moved it.
  if ((await listBranches(remote, { gitDir, signal })).get(branch) !== expected) return { status: "stale" };
  const explanation = [...stderr.matchAll(/^remote: (.*)$/gm)].map(([, line]) => line);
  const verdict = summary.replace(/^\[.*?\] \((.*)\)$/, "$1");
  return { status: "refused", reason: redacted(remote, [...explanation, verdict].join("\n")) };
}
