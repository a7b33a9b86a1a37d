import { EverylineError } from "../errors.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import { pushBranch } from "./connection.ts";
import { lineOf, nameOf, type Run } from "./context.ts";
import { crashed, failed } from "./outcome.ts";
import { createdFrom, type Position, type Survey } from "./survey.ts";

/** Creates the lines that are due, and updates the survey. `outrun` means that the remote needs another look. */
export async function startLines(run: Run, workspace: GitWorkspace, survey: Survey): Promise<"done" | "outrun"> {
  for (const position of survey.positions) {
    const { target, standing } = position;
    if (standing.action !== "start-line") continue;
    const { repository, branch, workBranch } = target;
    const { commit, marker } = standing;
    const create = (name: string) => pushBranch(run, workspace.store(repository), { repository, branch: name, commit });
    try {
      // The marker goes first: after a crash, it is all that tells this task's line from someone else's.
      let result = marker ? undefined : await create(workBranch);
      if (!result || result.status === "pushed") result = await create(branch);
      if (result.status === "stale") return "outrun";
      if (result.status === "refused") {
        const message = `The remote refused to start ${nameOf(target)}: ${await run.mask(result.reason)}`;
        position.standing = { action: "none", outcome: failed("push-rejected", message) };
        continue;
      }
    } catch (error) {
      position.standing = { action: "none", outcome: await crashed(run, "push-rejected", error) };
      continue;
    }
    position.base = commit;
    position.standing = { action: "implement", base: commit, marker: commit };
    survey.branches.get(repository)?.set(branch, commit);
    run.emit({ type: "line-created", ...lineOf(target), from: target.createFrom ?? "" });
  }
  return "done";
}

/** Stops the run where a line to be started is someone else's, and takes back the marker that claimed it. */
export async function refuseTakenLines(run: Run, workspace: GitWorkspace, positions: Position[]): Promise<void> {
  const issues = [];
  for (const [i, { target, standing }] of positions.entries()) {
    if (standing.action !== "refuse-line") continue;
    const { repository, branch, workBranch } = target;
    const message = `Cannot start ${branch}: it already exists in ${repository}, and this task did not create it.`;
    issues.push({ path: ["targets", i, "branch"], message });
    if (!standing.marker) continue;
    await pushBranch(run, workspace.store(repository), { repository, branch: workBranch, expected: standing.marker });
  }
  if (issues.length === 0) return;

  const created = positions.filter(createdFrom).map(({ target }) => nameOf(target));
  const sentences = [
    ...issues.map(({ message }) => message),
    "Choose another name, or target it as an existing line.",
    ...(created.length ? [`Already created, and left in place: ${created.join(", ")}.`] : []),
  ];
  throw new EverylineError("branch-exists", sentences.join(" "), { issues });
}
