import { EverylineError } from "../../../errors.ts";
import type { AccessOptions } from "../../../ports/git-host.ts";
import { sameRepository } from "../../../ports/pull-request-filter.ts";
import type { HostCall, RepositoryFacts } from "./dialect.ts";
import { find } from "./find.ts";
import { archivedError, cannotOpenError, httpErrorIn } from "./http-error.ts";
import { request } from "./request.ts";

export async function checkAccess(call: HostCall, { fork, readOnly }: AccessOptions = {}): Promise<void> {
  const { repository, dialect, api } = call;
  const facts = await factsIfAvailable(call);
  if (facts.archived) throw archivedError(repository);
  const obstacle = obstacleIn(facts, { fork, readOnly });
  if (obstacle) throw cannotOpenError(repository, obstacle);

  const pushedTo = fork ? await dialect.repository(api.of(fork)) : facts;
  if (fork) checkFork({ id: fork, ...pushedTo }, { id: repository, ...facts });
  if (fork || readOnly) await askGit(call, "fetch from");
  if (readOnly) return;
  // Where git cannot be asked, as in a browser that reaches it only through a proxy, the API's answer decides.
  await askGit({ ...call, repository: fork ?? repository }, "push to", pushedTo.seemsReadOnly || pushedTo.readsOnly);
}

/** Why the host would not take this token's pull request. */
export function obstacleIn(facts: RepositoryFacts, { fork, readOnly }: AccessOptions): string | undefined {
  if (facts.obstacle || readOnly) return facts.obstacle;
  const lacksRole = facts.readsOnly && !fork;
  return facts.tokenObstacle ?? (lacksRole ? "give the token's account write access to it, or set `fork`" : undefined);
}

function checkFork(fork: RepositoryFacts & { id: string }, upstream: RepositoryFacts & { id: string }): void {
  const refuse = (fault: string) => new EverylineError("invalid-settings", `The fork ${fork.id} ${fault}.`);
  if (fork.archived) throw archivedError(fork.id);
  if (!fork.lineage || !upstream.lineage) return;
  const [name = fork.id, ...ancestors] = fork.lineage;
  // Pull requests show the present name, and under the old one ours would look like a stranger's.
  if (!sameRepository(name, fork.id)) throw refuse(`is now ${name}. Set \`fork\` to that`);
  if (ancestors.some((id) => upstream.lineage?.some((other) => sameRepository(id, other)))) return;
  throw refuse(`is not a fork of ${upstream.id}. Fork it on the git host, and set \`fork\` to the result`);
}

/**
 * The API reports what the account may do, and a token may be allowed less. So this sends the first request of a
 * fetch or a push, which tests the token and changes nothing.
 */
async function askGit(call: HostCall, action: "fetch from" | "push to", deniedByRole = false): Promise<void> {
  const { repository, dialect } = call;
  const denied = (why: string, cause?: unknown) => {
    const needs = action === "push to" ? dialect.needs : "read access to its code";
    const message = `This token cannot ${action} ${repository} ${why}. It needs ${needs}.`;
    return new EverylineError("permission-denied", message, { cause });
  };
  const url = `${call.gitUrl(repository)}/info/refs?service=git-${action === "push to" ? "receive" : "upload"}-pack`;
  try {
    await request(call, { method: "GET", url, git: true, brief: true });
  } catch (error) {
    call.signal?.throwIfAborted();
    const httpError = httpErrorIn(error);
    if (httpError?.deniesGit) throw denied(httpError.summary, httpError);
    if (deniedByRole) throw denied("(its role only reads)");
  }
}

async function factsIfAvailable(call: HostCall): Promise<RepositoryFacts> {
  try {
    return await call.dialect.repository(call.api);
  } catch (error) {
    if (!(error instanceof EverylineError && ["repository-not-found", "host-failed"].includes(error.code))) throw error;
    // A run needs only the pull request endpoints. This search throws if those are out of reach too.
    await find(call, { head: "everyline", base: "everyline" });
    return {};
  }
}
