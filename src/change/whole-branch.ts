// Finds all of another branch's content in a change although `HEAD` is on the line, as after `git checkout other -- .`,
// or a merge that was reset without `--hard`.

import type { Commit, FileChange, GitFolder, GitState, GitStore, TreeEntry } from "../ports/git-engine.ts";
import { type Fork, forkFinder } from "./branch-history.ts";
import { type GitTraces, readTraces } from "./git-traces.ts";
import type { Problem } from "./problem.ts";
import { readText } from "./tree-reader.ts";

/** Two lines may differ by nothing but the fix, which then makes them equal in a few files. */
const MANY_FILES = 5;
const TEST = /(?:^|[/_.-])(?:test|spec)s?(?:[/_.-]|$)/i;
const DOCUMENT = /(?:^|\/)(?:change(?:log|s)|news)[^/]*$|\.(?:md|rst)$/i;
/** What an agent adds to a fix that it took over. Any other edit shows that what it took was not the fix. */
const isBesideAFix = (path: string) => TEST.test(path) || DOCUMENT.test(path);

interface Scene {
  store: GitStore;
  start: string;
  ours: ReadonlyMap<string, TreeEntry | undefined>;
  suspects: ReadonlySet<string>;
  traces: GitTraces;
  forkOf(tip: string): Promise<Fork | undefined>;
}

export async function wholeBranch(
  store: GitStore,
  folder: GitFolder,
  state: GitState,
  change: readonly FileChange[],
): Promise<{ problem?: Problem; question?: string }> {
  const suspects = new Set(await mayBeGits(folder, state, change));
  // Each branch costs a comparison, which a small change that git has not touched is spared.
  if (change.length < MANY_FILES && [...suspects].every((path) => TEST.test(path))) return {};
  const { commit: start, branches } = state;
  const ours = new Map(change.map(({ path, after }) => [path, after]));
  const scene = { store, start, ours, suspects, traces: await readTraces(folder), forkOf: forkFinder(store, start) };
  let question: string | undefined;
  for (const [name, tip] of branches) {
    const verdict = tip !== start && (await judgeBranch(scene, tip));
    const finding = `The change holds all that ${name} differs in, and so brings in that whole branch.`;
    if (verdict === "ask") question = `${finding} Take out whatever the task does not need.`;
    if (verdict !== "send back") continue;
    const advice = `Run \`git add --all && git reset --hard ${start}\` in the folder, and make the fix again on top of that.`;
    const message = `${finding} ${advice} If a commit of that branch is the fix, cherry-pick it.`;
    return { problem: { code: "wrong-branch", message } };
  }
  return { question };
}

/** The files that git may have written. `git restore` leaves the index alone, but makes a file anew, as few edits do. */
async function mayBeGits({ inspector }: GitFolder, { staged }: GitState, change: readonly FileChange[]) {
  const paths = change.map(({ path }) => path);
  if (staged.length > 0) return paths;
  const [index, ...files] = await Promise.all([".git/index", ...paths].map((path) => inspector?.dates(path)));
  return paths.filter((_, i) => !index || (files[i]?.created ?? Infinity) > index.changed);
}

async function judgeBranch(scene: Scene, tip: string): Promise<"send back" | "ask" | undefined> {
  const { store, start, ours, suspects, traces, forkOf } = scene;
  const files = await broughtIn(scene, tip);
  if (files.length < MANY_FILES && !files.some(({ path }) => suspects.has(path))) return undefined;
  const taken = files.filter(({ path, after }) => ours.get(path)?.id === after?.id);
  // The agent makes its fix on top, so some of the files may differ again.
  const isMostlyTaken = files.length > 1 && 2 * taken.length >= files.length;
  const edited = files.filter((file) => !taken.includes(file));
  const isHeld = await holdsEdits(scene, edited);
  if (!(isMostlyTaken || isHeld) || (await areConflicts(store, files))) return undefined;
  const fork = await forkOf(tip);
  // A revision may take back what was done so far, which is to go back to its line.
  if (fork?.commits === 0 && !traces.hasVisited(tip)) return undefined;

  const sinceFork = fork ? await store.compare(fork.commit, start) : [];
  const atFork = new Map(sinceFork.map(({ path, before }) => [path, before?.id]));
  const undoes = taken.some(({ path, after }) => after && atFork.get(path) === after.id);
  const overwrites = !fork || taken.some(({ path }) => atFork.has(path));
  const areMany = files.length >= MANY_FILES;
  if (isMostlyTaken && (undoes || (areMany && overwrites))) return "send back";

  const newest = await store.readCommit(tip);
  const isOneFix = fork?.commits === 1 || (await isWorkOf(newest, scene, files));
  if (!isHeld || traces.hasPicked(newest)) return areMany && !isOneFix ? "ask" : undefined;
  const paths = new Set(taken.map(({ path }) => path));
  const isAllTheFix = [...ours.keys()].every((path) => paths.has(path) || isBesideAFix(path));
  if (isAllTheFix && (isOneFix || files.length === 1)) return undefined;

  // An agent may well copy one file from a branch that it has read, or type the same edit.
  const isCopied = taken.filter(({ path }) => !TEST.test(path)).length > 1;
  const isGits = traces.hasVisited(tip) || traces.hasMerged || (await traces.hasStaged(files));
  return (isCopied || isGits) && files.some(({ path }) => !TEST.test(path)) ? "send back" : "ask";
}

/** Whether the files were the line's until that commit, as on the work branch of a line that needed the same fix. */
async function isWorkOf({ parents }: Commit, { store, start }: Scene, files: readonly FileChange[]) {
  const earlier = await store.compare(parents[0], start).catch(() => files);
  const paths = new Set(earlier.map(({ path }) => path));
  return !files.some(({ path }) => paths.has(path));
}

/** Taking one side of a conflict is a way to settle it. */
async function areConflicts(store: GitStore, files: readonly FileChange[]): Promise<boolean> {
  for (const { before } of files) if (!/^<{7} /m.test((await readText(store, before)) ?? "")) return false;
  return true;
}

/** What a checkout of the branch's files would change, or else a merge of it, if the change touches all of that. */
async function broughtIn({ store, start, ours, traces, forkOf }: Scene, tip: string): Promise<FileChange[]> {
  const isOurs = ({ path }: FileChange) => ours.has(path);
  const differing = await store.compare(start, tip).catch(() => []);
  // `git checkout other -- .` deletes nothing, and nor does `cp -r`.
  const checkedOut = differing.filter((file) => file.after || (isOurs(file) && !ours.get(file.path)));
  const isWhole = checkedOut.length === differing.length || checkedOut.length >= MANY_FILES;
  if (checkedOut.every(isOurs) && (isWhole || (await traces.hasStaged(checkedOut)))) return checkedOut;

  const fork = traces.hasMerged && differing.some(isOurs) && (await forkOf(tip));
  const paths = new Set(differing.map(({ path }) => path));
  const merged = fork ? (await store.compare(fork.commit, tip)).filter(({ path }) => paths.has(path)) : [];
  return merged.every(isOurs) ? merged : [];
}

/** Whether each of the change's files has most of the lines that the branch adds to it, or lacks all that it removes. */
async function holdsEdits({ store, ours }: Scene, files: readonly FileChange[]): Promise<boolean> {
  const linesOf = async (entry?: TreeEntry) => new Set((await readText(store, entry))?.match(/\S.*/g));
  for (const { path, before, after } of files) {
    const [old, theirs, now] = await Promise.all([linesOf(before), linesOf(after), linesOf(ours.get(path))]);
    const added = [...theirs].filter((line) => !old.has(line));
    const removed = [...old].filter((line) => !theirs.has(line));
    const isHeld =
      added.length > 0
        ? 2 * added.filter((line) => now.has(line)).length > added.length
        : removed.length > 0 && !removed.some((line) => now.has(line));
    if (!isHeld) return false;
  }
  return true;
}
