import { setTimeout as sleep } from "node:timers/promises";
import { hasVariable, listProcesses } from "./process-table.ts";

export const GRACE_MS = 2000;
// A process of another user, or one stuck in the kernel, cannot be ended and must not hang the run.
const GIVE_UP_MS = 10_000;

export interface TreeRoot {
  /** Leads a process group of its own. */
  pid: number;
  started: number;
  /** A `NAME=value` that only this tree has in its environment. */
  mark: string;
}

/** Asks every process of the tree to end, kills those that have not after a grace, and waits until they are gone. */
export async function endTree(root: TreeRoot): Promise<void> {
  const groups = new Set([root.pid]);
  const asked = new Set<number>();
  const start = performance.now();
  for (let waited = 0; waited < GIVE_UP_MS; waited = performance.now() - start) {
    const alive = livingGroups(root, groups);
    if (alive.size === 0) return;
    for (const group of alive) {
      if (waited >= GRACE_MS) signalGroup(group, "SIGKILL");
      else if (!asked.has(group)) signalGroup(group, "SIGTERM");
      asked.add(group);
    }
    await sleep(Math.min(5 + waited / 4, 100));
  }
}

/**
 * The root's group is not the whole tree: agents run their tools in new groups, and daemons leave their parent too.
 * The first are found by descent and the second by the mark. `known` remembers them once their parents have gone.
 */
function livingGroups(root: TreeRoot, known: Set<number>): Set<number> {
  const younger = listProcesses().filter(({ started }) => started >= root.started);
  const members = new Set(younger.filter(({ pid, group }) => known.has(group) || hasVariable(pid, root.mark)));
  for (const member of members) {
    known.add(member.group);
    for (const other of younger) if (other.parent === member.pid || other.group === member.group) members.add(other);
  }
  return new Set([...members].map(({ group }) => group));
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    // To `kill`, 0 is the caller's own group and -1 is every process.
    if (group > 1) process.kill(-group, signal);
  } catch {
    // It ended by itself meanwhile.
  }
}
