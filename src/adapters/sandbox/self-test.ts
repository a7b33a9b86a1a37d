import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EverylineError, messageOf } from "../../errors.ts";
import { collect } from "../process/bounded-text.ts";
import { confine, type Setup } from "./confine.ts";
import { sandboxUnavailable } from "./unavailable.ts";

const TIME_LIMIT = 60_000;
// Only the shell's own commands, since the `PATH` may be anything.
const PROBE = 'if (read line < "$0") 2> /dev/null; then echo readable; else echo confined; fi';

/** Throws unless a command starts in the sandbox, and cannot read a file outside it. */
export async function selfTest(setup: Setup): Promise<void> {
  const { said, errors } = await probe(setup).catch((error) => {
    throw error instanceof EverylineError ? error : sandboxUnavailable(messageOf(error));
  });
  if (said === "readable") throw sandboxUnavailable("a command in it could read a file outside it.");
  if (said !== "confined") throw sandboxUnavailable(`a command did not start in it. ${errors}`.trim());
}

async function probe(setup: Setup) {
  const sandbox = await confine(setup, { cwd: "/", read: [], write: [] });
  try {
    const outside = join(sandbox.scratch, "outside");
    await writeFile(outside, "Not for confined code.\n");
    const { child, finished } = await sandbox.start(["/bin/sh", "-c", PROBE, outside], {
      stdio: ["ignore", "pipe", "pipe"],
      signal: AbortSignal.timeout(TIME_LIMIT),
    });
    const read = [child.stdout, child.stderr].map((stream) => collect(stream, 2000, (text) => text));
    await finished;
    const [said, errors] = read.map((text) => text().trim());
    return { said, errors };
  } finally {
    await sandbox.close();
  }
}
