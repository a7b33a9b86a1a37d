import { EverylineError } from "../../../errors.ts";
import type { HostCall, RepositoryFacts } from "./dialect.ts";
import { find } from "./find.ts";
import { archivedError, cannotOpenError, httpErrorIn } from "./http-error.ts";
import { request } from "./request.ts";

export async function checkAccess(call: HostCall): Promise<void> {
  const { repository, dialect, gitUrl } = call;
  const cannotPush = (why: string, cause?: unknown) => {
    const message = `This token cannot push to ${repository} ${why}. It needs ${dialect.needs}.`;
    return new EverylineError("permission-denied", message, { cause });
  };
  const facts = await factsIfAvailable(call);
  if (facts.archived) throw archivedError(repository);
  if (facts.obstacle) throw cannotOpenError(repository, facts.obstacle);

  // The API reports what the account may do, and a token may be allowed less. So this sends the first request of a
  // push, which tests the token and changes nothing.
  try {
    await request(call, { method: "GET", url: `${gitUrl}/info/refs?service=git-receive-pack`, git: true, brief: true });
  } catch (error) {
    call.signal?.throwIfAborted();
    const httpError = httpErrorIn(error);
    if (httpError?.deniesGit) throw cannotPush(httpError.summary, httpError);
    // Git could not be asked, as in a browser that reaches it only through a proxy, so the API's answer decides.
    if (facts.seemsReadOnly) throw cannotPush("(its role only reads)");
  }
}

async function factsIfAvailable(call: HostCall): Promise<RepositoryFacts> {
  try {
    return await call.dialect.repository(call.api);
  } catch (error) {
    if (!(error instanceof EverylineError && ["repository-not-found", "host-failed"].includes(error.code))) throw error;
    // A run needs only the pull request endpoints. This search throws if those are out of reach too.
    await find(call, "everyline", "everyline");
    return {};
  }
}
