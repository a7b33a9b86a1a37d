import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { endTree, GRACE_MS } from "./end-tree.ts";
import { childEnvironment, type Environment } from "./environment.ts";
import { startTime } from "./process-table.ts";

export interface ProcessTree {
  child: ChildProcess;
  /** The first process's exit code as a shell gives it, once the whole tree has ended and its output has been read. */
  finished: Promise<number>;
  /** Ends the tree now. */
  stop(): Promise<void>;
}

export interface StartOptions {
  cwd: string;
  env?: Environment;
  stdio: (IOType | number)[];
  signal: AbortSignal;
}

/**
 * Starts a program in the base environment. All that it starts ends when it exits, when `signal` aborts, or with
 * `stop`. Rejects where it cannot start. Read the child's output at once.
 */
export async function startTree(command: string, args: readonly string[], options: StartOptions): Promise<ProcessTree> {
  const { cwd, stdio, signal } = options;
  signal.throwIfAborted();
  const id = randomUUID();
  const env = { ...childEnvironment(options.env), EVERYLINE_PROCESS_TREE: id };
  const child = spawn(command, args, { cwd, env, stdio, detached: true });
  if (child.pid === undefined) throw (await once(child, "error"))[0];

  const root = { pid: child.pid, started: startTime(child.pid), mark: `EVERYLINE_PROCESS_TREE=${id}` };
  const watchdog = endWithThisProcess(root.pid);
  const closed = new Promise<number>((resolve) => {
    child.on("close", (code, name) => resolve(code ?? 128 + constants.signals[name ?? "SIGKILL"]));
  });
  let stopping: Promise<void> | undefined;
  const stop = () => {
    stopping ??= (async () => {
      signal.removeEventListener("abort", stop);
      await endTree(root);
      watchdog.kill("SIGKILL");
      // Only a process that got away can still hold the pipes.
      await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
    })();
    return stopping;
  };
  signal.addEventListener("abort", stop);
  child.on("exit", stop);
  return { child, stop, finished: closed.then((code) => stop().then(() => code)) };
}

/** A group of its own gets no Ctrl-C. This shell reads a pipe that closes however this process ends, a kill included. */
function endWithThisProcess(group: number): ChildProcess {
  const script = `read _; kill -TERM -${group} && sleep ${GRACE_MS / 1000} && kill -KILL -${group}`;
  const env = childEnvironment();
  return spawn("/bin/sh", ["-c", script], { env, stdio: ["pipe", "ignore", "ignore"], detached: true }).on(
    "error",
    () => {},
  );
}
