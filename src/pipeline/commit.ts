import type { Plan } from "../plan/types.ts";
import type { GitStore, NewCommit } from "../ports/git-engine.ts";
import { commitMessage } from "../records/commit-message.ts";
import type { Style } from "../records/style.ts";
import { marksAsked, type Trailers } from "../records/trailers.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Context } from "./context.ts";
import type { Change } from "./job.ts";
/** A change that is a commit. */
export interface Committed extends Change {
  commit: string;
  trailers: Trailers;
  /** Set where an earlier attempt or another member pushed it, so that only its pull request is left to write. */
  pushedEarlier?: boolean;
}

/** Makes the commit that will be pushed. Its trailers say what it carries out, for later attempts to read. */
export async function commitChange(
  { style, secrets }: Pick<Context, "style" | "secrets">,
  change: Change,
  parents: readonly string[] = [change.job.start],
): Promise<Committed> {
  const { job, tree, account } = change;
  const { task, target, store, revises } = job;
  const asked = marksAsked(task, target);
  const feedback = asked.feedback.filter((mark) => !revises?.done.includes(mark));
  const trailers = { ...asked, feedback, reviewedTree: tree, test: task.confidential ? undefined : change.test };
  const about = { task: redactedTask(task, secrets), target };
  const message = secrets.redact(commitMessage({ ...style, author: await style.author() }, about, account, trailers));
  return { ...change, trailers, commit: await writeOurCommit(style, store, { tree, parents, message }) };
}

/** Every commit that will be pushed is written here, so that none goes unsigned. A pick keeps its own author. */
export async function writeOurCommit(
  style: Style,
  store: GitStore,
  commit: Pick<NewCommit, "tree" | "parents" | "message"> & Partial<Pick<NewCommit, "author">>,
): Promise<string> {
  const committer = await style.author();
  return store.writeCommit({ ...commit, author: commit.author ?? committer, committer, sign: style.sign });
}

/** Credentials are hidden before the text is marked up, since an escaped one would no longer be recognised. */
export function redactedTask(task: Plan["task"], { redact }: Secrets): Plan["task"] {
  return { ...task, title: redact(task.title), spec: redact(task.spec) };
}
