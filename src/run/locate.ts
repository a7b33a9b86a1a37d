import { EverylineError } from "../errors.ts";
import { findSecrets } from "../gates/secrets.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import type { Run } from "./context.ts";
import { failed, type Outcome } from "./outcome.ts";
import { refuseTakenLines, startLines } from "./start-lines.ts";
import { needsAgent, type Position, type Survey, survey } from "./survey.ts";

/** Everything that can stop a run before anything is paid for, and then the creation of its new lines. */
export async function locate(run: Run, workspace: GitWorkspace, known: ReadonlyMap<string, Outcome>): Promise<Survey> {
  // Each new line takes two pushes, and a simultaneous attempt may win any of them.
  const looks = 2 + 2 * run.plan.targets.filter(({ createFrom }) => createFrom).length;
  for (let look = 1; look <= looks; look++) {
    const found = await survey(run, workspace, known).catch((error) => {
      if (look === looks || !(error instanceof EverylineError) || error.code !== "branch-missing") throw error;
      if (!error.retryable) throw error;
    });
    if (!found) continue;
    await refuseTakenLines(run, workspace, found.positions);
    await failUnpublishable(run, found.positions);
    await checkAdapters(run, found.positions);
    if ((await startLines(run, workspace, found)) === "done") return found;
  }
  throw new EverylineError("git-failed", "The remote's branches keep changing. Try again.", { retryable: true });
}

/** No repair can take a secret out of the task's own text. */
async function failUnpublishable(run: Run, positions: Position[]): Promise<void> {
  const due = positions.filter(({ standing }) => standing.action !== "none");
  const { title, spec, reproduce, confidential } = run.plan.task;
  const published = confidential ? { title } : { title, specification: spec, "reproduce command": reproduce };
  for (const [field, text] of due.length ? Object.entries(published) : []) {
    const [secret] = await findSecrets(text ?? "");
    if (!secret) continue;
    const message = `Line ${secret.line} of the task's ${field} holds a secret (${secret.kind}), which would be published.`;
    for (const position of due) {
      position.standing = { action: "none", outcome: failed("secret-found", message, position.pullRequest) };
    }
    return;
  }
}

async function checkAdapters({ host, options }: Run, positions: Position[]): Promise<void> {
  const due = positions.filter(needsAgent);
  if (due.length === 0) return;
  const repositories = [...new Set(due.map(({ target }) => target.repository))];
  await Promise.all([
    options.agent.check?.(),
    options.reviewer?.check?.(),
    ...repositories.map((repository) => host.checkAccess?.(repository)),
  ]);
}
