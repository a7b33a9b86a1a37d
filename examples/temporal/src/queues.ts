import type { Runner } from "everyline";

/** Every worker polls this queue, for workflows and their admission. */
export const DISPATCH_QUEUE = "everyline";

/** Workers that can do the same things share a queue, so a retry can reach any of them and never an older one. */
export function runQueue({ capabilities }: Pick<Runner, "capabilities">): string {
  return `${DISPATCH_QUEUE}:${capabilities.toSorted().join(",")}`;
}

/** A worker's identity carries its capabilities, so Temporal's list of pollers is the list of runners. */
export function identityOf({ id, capabilities }: Runner): string {
  return [id, ...capabilities].join(" ");
}

export function runnerOf(identity: string): Runner {
  const [id, ...capabilities] = identity.split(" ");
  return { id, capabilities };
}
