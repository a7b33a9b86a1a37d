import { setTimeout as sleep } from "node:timers/promises";
import { hasVariable, listProcesses, type ProcessEntry } from "./process-table.ts";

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
    const members = findMembers(root, groups);
    if (members.length === 0) return;
    // A signal to a group, by its negative id, also reaches what has been forked since the list was made.
    for (const target of new Set(members.map(({ pid, group }) => (groups.has(group) ? -group : pid)))) {
      if (waited >= GRACE_MS) sendSignal(target, "SIGKILL");
      else if (!asked.has(target)) sendSignal(target, "SIGTERM");
      asked.add(target);
    }
    await sleep(Math.min(5 + waited / 4, 100));
  }
}

/**
 * The root's group is not the whole tree: agents run their tools in new groups, and daemons leave their parent too.
 * The first are found by descent and the second by the mark. `groups` remembers them once their parents have gone.
 */
function findMembers(root: TreeRoot, groups: Set<number>): ProcessEntry[] {
  const all = listProcesses();
  const younger = all.filter(({ started }) => started >= root.started);
  // A build server that was running before may start a worker with our environment. Its group is not ours to end.
  const foreign = new Set(all.filter(({ started }) => started < root.started).map(({ group }) => group));
  const members = new Set(younger.filter(({ pid, group }) => groups.has(group) || hasVariable(pid, root.mark)));
  for (const { pid, group } of members) {
    if (group > 1 && !foreign.has(group)) groups.add(group);
    for (const other of younger) if (other.parent === pid || groups.has(other.group)) members.add(other);
  }
  return [...members];
}

export function sendSignal(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It ended by itself meanwhile.
  }
}
