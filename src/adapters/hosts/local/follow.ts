import type { Remote } from "../../../ports/git-host.ts";
import { PATCH } from "../../git/program/patch.ts";
import { listBranches } from "../../git/program/remote.ts";
import { splitFields } from "../../git/program/run-git.ts";
import { type Clone, diffOf, withClone } from "./clone.ts";
import type { PullFile } from "./pull-file.ts";
import type { StoredPull } from "./pull-folder.ts";

/** Brings an open pull request up to date with what people have done on the remote. */
export async function follow(stored: StoredPull, remote: Remote, signal?: AbortSignal): Promise<void> {
  const seen = stored.read();
  if (seen.state !== "open") return;
  const tips = await listBranches(remote, { signal });
  const [base, head] = [tips.get(seen.base), tips.get(seen.head)];
  if (base === seen.baseCommit && head === seen.headCommit) return;

  const record = (changes: Partial<PullFile>, diff?: Uint8Array) => {
    // A person or another process may have decided meanwhile.
    const now = stored.read();
    if (now.state === "open" && now.headCommit === seen.headCommit) stored.change(changes, diff);
  };
  const baseMoved = base !== seen.baseCommit;
  if (!base || (!head && !baseMoved)) return record({ state: "closed" });

  await withClone({ remote, base, head, fullHistory: baseMoved, signal }, async (clone) => {
    // A head that was reset to what the base already had is as good as deleted.
    const tip = head && !(await clone.contains(seen.baseCommit, head)) ? head : undefined;
    const range = { from: seen.baseCommit, to: base };
    const merged = async (headCommit: string, diff?: Uint8Array) => {
      const mergeCommit = await landing(clone, range, headCommit, diff);
      return { state: "merged" as const, headCommit, mergeCommit };
    };
    if (tip && (await clone.contains(base, tip))) return record(await merged(tip));

    const diff = tip ? await diffOf(clone, base, tip) : undefined;
    if (baseMoved && tip && (await isMerged(clone, range, tip, diff))) return record(await merged(tip, diff), diff);
    if (baseMoved && tip !== seen.headCommit && (await isMerged(clone, range, seen.headCommit, stored.readDiff()))) {
      return record(await merged(seen.headCommit, stored.readDiff()));
    }
    record(tip ? { headCommit: tip, baseCommit: base } : { state: "closed" }, diff);
  });
}

interface Range {
  from: string;
  to: string;
}

/** The first commit on the base at which the head counts as merged. The base may have moved on since. */
async function landing(clone: Clone, { from, to }: Range, tip: string, diff?: Uint8Array): Promise<string> {
  const listed = await clone.git("rev-list", "--first-parent", "--reverse", "--ignore-missing", to, `^${from}`);
  const commits = String(listed).match(/\w+/g) ?? [to];
  let [low, high] = [0, commits.length - 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await isMerged(clone, { from, to: commits[middle] as string }, tip, diff)) high = middle;
    else low = middle + 1;
  }
  return commits[low] as string;
}

async function isMerged(clone: Clone, range: Range, tip: string, diff: Uint8Array | undefined): Promise<boolean> {
  if (await clone.contains(range.to, tip)) return true;
  if (!diff?.length) return false;
  return (await hasPatch(clone, range, diff)) || addsNothing(clone, range.to, tip);
}

/** Finds a squash even where the head's commits are gone, or later commits have changed the same lines again. */
async function hasPatch(clone: Clone, { from, to }: Range, diff: Uint8Array): Promise<boolean> {
  const { repository } = clone;
  const patchIds = async (input: Uint8Array) =>
    String(await repository.git(["patch-id", "--stable"], { input })).match(/^\w+/gm) ?? ([] as string[]);
  const { stdout } = await repository.attempt(["apply", "--numstat", "-z"], { input: diff });
  const paths = splitFields(stdout).map((line) => `:(literal)${line.replace(/^\S+\t\S+\t/, "")}`);
  if (paths.length === 0) return false;

  const options = ["--format=commit %H", "--no-follow", "--no-show-signature", "--full-history", "--ignore-missing"];
  const log = await clone.git("log", ...options, ...PATCH, to, `^${from}`, "--", ...paths);
  const [wanted = ""] = await patchIds(diff);
  return (await patchIds(log)).includes(wanted);
}

/** Finds a rebase of several commits, and a squash next to other changes. */
async function addsNothing(clone: Clone, base: string, tip: string): Promise<boolean> {
  const { ok, stdout } = await clone.attempt("merge-tree", "--write-tree", base, tip);
  return ok && stdout.equals(await clone.git("rev-parse", `${base}^{tree}`));
}
