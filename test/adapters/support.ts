import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentActivity } from "everyline";
import { expect, vi } from "vitest";
import { listProcesses } from "../../src/adapters/process/process-table.ts";
import { tempDir } from "../support/repository.ts";

export const isAlive = (pid: number) => listProcesses().some((entry) => entry.pid === pid);

export const childrenOf = (pid: number) => listProcesses().filter(({ parent }) => parent === pid);

export const until = <T>(condition: () => T) => vi.waitFor(condition, { timeout: 60_000, interval: 25 });

/** The process id that a command writes to the file `pid`. */
export const writtenPid = (cwd: string) =>
  until(() => {
    const text = readFileSync(join(cwd, "pid"), "utf8");
    expect(text).toMatch(/^\d+\n$/);
    return Number(text);
  });

export function agentWorkspace() {
  const controller = new AbortController();
  const activity: AgentActivity[] = [];
  const onActivity = (event: AgentActivity) => void activity.push(event);
  const workspace = { cwd: tempDir(), checkouts: [], readOnly: [], signal: controller.signal, onActivity };
  return { workspace, activity, controller };
}

/** One test for each check of a contract suite, with a suite made afresh inside the test. */
export function eachCheck<T>(suite: (dir: string) => { name: string; run(): Promise<T> }[]) {
  return suite("/unused").map(({ name }, i) => [name, () => suite(tempDir())[i].run()] as const);
}

/** A shell script that does what the agent contract asks: it runs the last quoted command, or recalls the code word. */
export const OBEDIENT = `prompt=$(cat)
command=$(printf '%s\\n' "$prompt" | sed -n '/^...sh$/{n;p;}' | tail -n 1)
if [ -n "$command" ]; then eval "$command"; else printf '%s\\n' "$prompt" | sed -n 's/.*code word is //p'; fi`;
