import { inWorkspace } from "../../backport/in-workspace.ts";
import { subjectOf } from "../../backport/landed-commits.ts";
import { EverylineError } from "../../errors.ts";
import { connect } from "../../pipeline/remotes.ts";
import { createTask } from "../../task/create-task.ts";
import { isCommitId } from "../../task/names.ts";
import type { Task, TaskInput } from "../../task/types.ts";
import { digest } from "../../text/digest.ts";
import { oneLine } from "../../text/plain.ts";
import { askGit } from "../local-repository.ts";
import type { Session } from "../session.ts";

/** The task that backports commits which came by no pull request. The same commits always give the same task. */
export async function taskFromCommits(
  { repositories, connection }: Session,
  input: { repository: string; commits: readonly string[]; targets: TaskInput["targets"] },
): Promise<Task> {
  const { repository, targets } = input;
  const commits = await Promise.all(input.commits.map(fullId));
  const [first = ""] = commits;
  const remotes = connect(connection);
  const { message } = await inWorkspace(remotes, connection, async (workspace) => {
    const store = workspace.store(repository);
    await remotes.fetch(store, repository, { branches: [], commits: [first] });
    return store.readCommit(first);
  });
  const id = `commit-${first.slice(0, 10)}${commits.length > 1 ? `-${digest(commits.join(), 6)}` : ""}`;
  const title = oneLine(subjectOf(message)) || `Backport ${first.slice(0, 10)}`;
  const spec = `Backport ${commits.join(", ")}. Make the same change in behaviour, and no other.`;
  return createTask({ id, title, spec, repository, targets, source: { commits } }, repositories);
}

/** A remote takes only a full id, but the checkout that the user stands in can complete a short one. */
async function fullId(name: string): Promise<string> {
  if (isCommitId(name)) return name.toLowerCase();
  const id = await askGit(process.cwd(), "rev-parse", "--verify", "--end-of-options", `${name}^{commit}`);
  if (id && isCommitId(id)) return id;
  throw new EverylineError("invalid-task", `Git knows no commit ${oneLine(name)} here. Give its full id.`);
}
