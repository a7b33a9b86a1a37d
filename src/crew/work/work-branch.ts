import { EverylineError } from "../../errors.ts";
import type { PlanTarget } from "../../plan/types.ts";
import type { FileChange, GitStore } from "../../ports/git-engine.ts";
import { commitMessage } from "../../run/commit-message.ts";
import { pushBranch } from "../../run/connection.ts";
import { lineOf, type Run } from "../../run/context.ts";
import type { Job } from "../../run/job.ts";
import { marksAsked } from "../../run/trailers.ts";
import { foldersAbove } from "../../text/paths.ts";
import type { Work } from "../board/events.ts";

/** Fetches a target's line and its work branch, if it has one. `known` is what the board says that branch holds. */
export async function fetchWork(run: Run, store: GitStore, target: PlanTarget, known?: Work) {
  const { repository, branch, workBranch } = target;
  const fetch = async (request: Parameters<GitStore["fetch"]>[1]) => store.fetch(await run.remote(repository), request);
  const listed = await run.git.listBranches(await run.remote(repository), run);
  const branches = listed.has(workBranch) ? [branch, workBranch] : [branch];
  const fullHistory = listed.get(workBranch) !== known?.commit;
  const tips = await fetch({ branches, fullHistory: fullHistory && listed.has(workBranch) });
  const line = tips.get(branch) as string;
  const commit = tips.get(workBranch);
  if (!commit) return { line };

  const { tree, parents } = await store.readCommit(commit);
  // The crew's own commits have their base as a parent, which spares the whole history that a merge base needs.
  const recorded = commit === known?.commit && parents.includes(known.base) ? known.base : undefined;
  if (recorded && recorded !== line) await fetch({ branches: [], commits: [recorded] });
  if (!recorded && !fullHistory) await fetch({ branches: [], commits: [line, commit], fullHistory: true });
  // A branch that shares no history with its line is judged as a change to the whole of it.
  const base = recorded ?? (await store.mergeBase(commit, line)) ?? line;
  const work: Work = { ...lineOf(target), workBranch, commit, tree, base };
  return { line, work, onLine: parents.includes(line) };
}

/** The work's changes over the line as it is now, or the files that both have changed. Contents are never merged. */
export async function layOver(
  store: GitStore,
  work: Work,
  line: string,
): Promise<{ tree: string } | { both: string[] }> {
  if (work.base === line) return { tree: work.tree };
  const [before, now] = await Promise.all([store.readCommit(work.base), store.readCommit(line)]);
  const [ours, theirs] = await Promise.all([
    store.compare(before.tree, work.tree),
    store.compare(before.tree, now.tree),
  ]);
  const both = clashes(ours, theirs);
  return both.length > 0 ? { both } : { tree: await store.overlay(now.tree, ours) };
}

function clashes(ours: readonly FileChange[], theirs: readonly FileChange[]): string[] {
  const changed = new Set(theirs.map(({ path }) => path));
  // A file on one side and a folder of that name on the other clash too: the overlay would drop one of them.
  const written = theirs.flatMap(({ path, after }) => (after ? path : []));
  const [files, folders] = [new Set(written), new Set(written.flatMap(foldersAbove))];
  const inTheWay = (path: string) => folders.has(path) || foldersAbove(path).some((folder) => files.has(folder));
  return ours.filter(({ path, after }) => changed.has(path) || (after && inTheWay(path))).map(({ path }) => path);
}

/** Commits a tree on the job's base. With the branch's `tip` as a parent too, the branch only moves forward. */
export async function commitWork(run: Run, job: Job, tree: string, summary: string, tip?: string): Promise<Work> {
  const { task, target, store, start: base } = job;
  const message = run.redact(commitMessage(run, target, summary, { ...marksAsked(task, target), reviewedTree: tree }));
  const parents = [...new Set([tip ?? base, base])];
  const commit = await store.writeCommit({ tree, parents, message, author: run.options.author });
  return { ...lineOf(target), workBranch: target.workBranch, commit, tree, base };
}

/** Moves the work branch from `expected` to the work's commit. */
export async function pushWork(run: Run, store: GitStore, work: Work, expected?: string): Promise<void> {
  const { repository, workBranch: branch, commit } = work;
  const result = await pushBranch(run, store, { repository, branch, commit, expected });
  if (result.status === "pushed") return run.emit({ type: "pushed", ...lineOf(work), commit });
  throw result.status === "stale"
    ? new EverylineError("git-failed", `${branch} moved during the push. Try again.`, { retryable: true })
    : new EverylineError("permission-denied", `The remote refused ${branch}: ${result.reason}`);
}
