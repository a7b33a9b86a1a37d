import { EverylineError } from "../errors.ts";
import type { GitHost } from "../ports/git-host.ts";

/** Refuses a git host that lacks an optional method. `feature` is the subject of the message's sentence. */
export function requireMethods<Name extends keyof GitHost>(
  host: GitHost,
  names: readonly Name[],
  feature: string,
): asserts host is GitHost & Required<Pick<GitHost, Name>> {
  const absent = names.filter((name) => !host[name]);
  if (absent.length === 0) return;
  throw new EverylineError("unsupported-capability", `${feature} needs a git host that has ${absent.join(" and ")}.`);
}
