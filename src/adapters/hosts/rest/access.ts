import { EverylineError } from "../../../errors.ts";
import type { Call, Facts } from "./dialect.ts";
import { find } from "./find.ts";
import { archived, obstructed, refusalIn } from "./refusal.ts";
import { request } from "./request.ts";

export async function checkAccess(call: Call): Promise<void> {
  const { repository, dialect, gitUrl } = call;
  const cannotPush = (why: string, cause?: unknown) => {
    const message = `This token cannot push to ${repository} ${why}. It needs ${dialect.needs}.`;
    return new EverylineError("permission-denied", message, { cause });
  };
  const facts = await factsOf(call);
  if (facts.archived) throw archived(repository);
  if (facts.obstacle) throw obstructed(repository, facts.obstacle);

  // An API reports what the account may do, which can be more than its token may. The first step of a push tells,
  // and changes nothing.
  try {
    await request(call, { method: "GET", url: `${gitUrl}/info/refs?service=git-receive-pack`, git: true, brief: true });
  } catch (error) {
    call.signal?.throwIfAborted();
    const refusal = refusalIn(error);
    if (refusal?.deniesGit) throw cannotPush(refusal.said, refusal);
    // Anything else leaves it to the API's word: a browser, for one, may reach git only through a proxy.
    if (facts.seemsReadOnly) throw cannotPush("(its role only reads)");
  }
}

async function factsOf(call: Call): Promise<Facts> {
  try {
    return await call.dialect.repository(call.api);
  } catch (error) {
    if (!(error instanceof EverylineError && ["repository-not-found", "host-failed"].includes(error.code))) throw error;
    // A run can do without the description. This throws in its turn if the repository is really out of reach.
    await find(call, "everyline", "everyline");
    return {};
  }
}
