import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../../errors.ts";

/** How long a program has to end by itself once it has been asked to, in milliseconds. */
const GRACE = 5000;

/** Runs a program on this process's own input and output, and gives its exit code. */
export async function runProgram([program = "", ...args]: string[], signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  // A single argument with spaces in it is a whole command line that was put in quotes.
  const shell = args.length === 0 && /\s/.test(program);
  const child = spawn(program, args, { stdio: "inherit", shell });
  signal.addEventListener("abort", () => {
    child.kill();
    setTimeout(() => child.kill("SIGKILL"), GRACE).unref();
  });
  const [exitCode, endedBy] = await once(child, "exit").catch((error) => {
    throw new Error(`Cannot start ${program}: ${messageOf(error)}`);
  });
  if (exitCode === null) throw new Error(`${program} was ended by ${endedBy}.`);
  return exitCode;
}
