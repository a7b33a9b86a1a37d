import { spawn } from "node:child_process";
import { EverylineError } from "../../../errors.ts";
import { cancelled, said } from "../failures.ts";
import { decodePath, encodePath } from "../paths.ts";

export interface GitCall {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  input?: Uint8Array | string;
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

const STDERR_LIMIT = 16_000;
const GROUPS = process.platform !== "win32";

/** Runs git to its end, whatever its exit code. An abort ends it with all that it started. */
export function runGit(args: readonly string[], { env, cwd, input, signal }: GitCall): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(cancelled());
    // A session of its own has no terminal for ssh to prompt on, and one signal reaches all of it.
    const child = spawn("git", args, { env, cwd, detached: GROUPS, windowsHide: true });
    const abort = () => {
      try {
        if (child.pid) process.kill(GROUPS ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
      // A helper that left the session, such as a shared ssh connection, may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const stdout: Buffer[] = [];
    let stderr = "";
    child.on("error", (cause: NodeJS.ErrnoException) => reject(cause.code === "ENOENT" ? missing() : cause));
    child.on("close", (code) => {
      signal?.removeEventListener("abort", abort);
      if (signal?.aborted) reject(cancelled());
      else resolve({ ok: code === 0, stdout: Buffer.concat(stdout), stderr });
    });
    signal?.addEventListener("abort", abort);
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (text) => {
      stderr = (stderr + text).slice(-STDERR_LIMIT);
    });
    // If git stops reading, its exit code says why.
    child.stdin.on("error", () => {}).end(input);
  });
}

function missing(): EverylineError {
  return new EverylineError("git-missing", "There is no git program on the PATH. Install git, or use isomorphicGit.");
}

export function failed(command: string | undefined, stderr: string): EverylineError {
  return new EverylineError("git-failed", `git ${command} failed: ${said(stderr)}`);
}

/** The fields of `-z` output. */
export function splitFields(output: Uint8Array): string[] {
  return decodePath(output).split("\0").slice(0, -1);
}

/** Input for `-z --stdin`. */
export function joinFields(fields: readonly string[]): Uint8Array {
  return encodePath(fields.map((field) => `${field}\0`).join(""));
}
