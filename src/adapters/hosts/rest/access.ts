import { EverylineError } from "../../../errors.ts";
import type { Call } from "./dialect.ts";
import { archived, refusalIn } from "./refusal.ts";
import { request } from "./request.ts";

export async function checkAccess(call: Call): Promise<void> {
  const { repository, dialect, api, gitUrl } = call;
  const denied = (message: string, cause?: unknown) => new EverylineError("permission-denied", message, { cause });
  const facts = await dialect.repository(api);
  if (facts.archived) throw archived(repository);
  if (facts.obstacle) throw denied(`Cannot open pull requests in ${repository}: ${facts.obstacle}.`);

  // An API reports what the account may do, which can be more than its token may. The first step of a push tells,
  // and changes nothing.
  try {
    await request(call, { method: "GET", url: `${gitUrl}/info/refs?service=git-receive-pack`, git: true });
  } catch (error) {
    call.signal?.throwIfAborted();
    const refusal = refusalIn(error);
    // Anything else leaves the question open: a browser, for one, may reach git only through a proxy.
    if (!refusal || refusal.rateLimited || ![401, 403].includes(refusal.status)) return;
    throw denied(`This token cannot push to ${repository} ${refusal.said}. It needs ${dialect.needs}.`, refusal);
  }
}
