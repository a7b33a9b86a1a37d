import { EverylineError } from "../errors.ts";
import type { Plan } from "../plan/types.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import { findSecrets } from "../secrets/scan.ts";
import type { Run } from "./context.ts";
import { failed, type Outcome } from "./outcome.ts";
import { refuseTakenLines, startLines } from "./start-lines.ts";
import { needsAgent, type Position, type Survey, survey } from "./survey.ts";

/** Everything that can stop a run before anything is paid for, and then the creation of its new lines. */
export async function locate(run: Run, workspace: GitWorkspace, known: ReadonlyMap<string, Outcome>): Promise<Survey> {
  // Each new line takes two pushes, and a simultaneous attempt may win any of them.
  const looks = 2 + 2 * run.plan.targets.filter(({ createFrom }) => createFrom).length;
  // The scanner loads while the remote answers.
  const scan = secretIn(run.plan.task);
  for (let look = 1; look <= looks; look++) {
    const [found, leak] = await Promise.all([survey(run, workspace, known).catch(lookAgain(look < looks)), scan]);
    if (!found) continue;
    await refuseTakenLines(run, workspace, found.positions);
    if (leak) failAll(found.positions, leak);
    await checkAdapters(run, found.positions);
    if ((await startLines(run, workspace, found)) === "done") return found;
  }
  throw new EverylineError("git-failed", "The remote's branches keep changing. Try again.", { retryable: true });
}

/** A branch that vanished between the listing and the fetch calls for another look. */
function lookAgain(allowed: boolean) {
  return (error: unknown) => {
    if (allowed && error instanceof EverylineError && error.code === "branch-missing" && error.retryable)
      return undefined;
    throw error;
  };
}

/** No repair can take a secret out of the task's own text. */
async function secretIn({ title, spec, reproduce, confidential }: Plan["task"]): Promise<string | undefined> {
  const published = confidential ? { title } : { title, specification: spec, "reproduce command": reproduce };
  for (const [field, text] of Object.entries(published)) {
    const [secret] = await findSecrets(text ?? "");
    if (secret)
      return `Line ${secret.line} of the task's ${field} holds a secret (${secret.kind}), which would be published.`;
  }
  return undefined;
}

function failAll(positions: Position[], message: string): void {
  for (const position of positions.filter(({ standing }) => standing.action !== "none")) {
    position.standing = { action: "none", outcome: failed("secret-found", message, position.pullRequest) };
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
