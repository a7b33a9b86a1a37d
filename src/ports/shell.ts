import type { Target } from "../task/types.ts";

export interface ShellResult {
  /** As a POSIX shell gives it: 126 or 127 where the command could not start, and 128 + n after signal n. */
  exitCode: number;
  /** Standard output and error together. A shell that bounds it keeps the end. */
  output: string;
}

export interface Shell {
  /**
   * Resolves whatever the exit code, and leaves no process behind. When `signal` aborts it ends the whole process tree.
   * `target` lets a host pick a container image or a toolchain per line.
   */
  run(command: string, options: { cwd: string; target: Target; signal: AbortSignal }): Promise<ShellResult>;
  /** The credentials that commands are given. A run masks them, and refuses a change that holds one. */
  secrets?(): readonly string[];
}
