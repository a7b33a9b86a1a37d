import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { localShell } from "../dist/node.js";

const ROUNDS = 41;
const LIMIT = 3;

/** What the sandbox adds to a command, against a bare Node start, in interleaved rounds. */
export async function run(): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), "everyline-bench-"));
  try {
    writeFileSync(join(cwd, "empty.cjs"), "");
    // With no variables, since extra certificates would slow this start and flatter the ratio.
    const bare = () => execFileSync(process.execPath, [join(cwd, "empty.cjs")], { env: {} });
    const command = (shell) => async () => {
      const { exitCode, output } = await shell.run("echo ran", { cwd, signal: new AbortController().signal });
      if (exitCode !== 0 || output !== "ran\n") throw new Error(`The command did not run: ${output}`);
    };
    const confined = localShell();
    const first = await time(confined.check);
    const ways = [bare, command(localShell({ sandbox: false })), command(confined)];
    const samples = ways.map((): number[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, way] of ways.entries()) samples[i].push(await time(way));
    }
    const [node, without, within] = samples.map((times) => times.sort((a, b) => a - b)[ROUNDS >> 1]);
    const added = (within - without) / node;
    console.log(
      `The sandbox adds ${added.toFixed(2)} bare Node starts to a command, of at most ${LIMIT} (${within.toFixed(0)} ms ` +
        `against ${without.toFixed(0)} ms without it and ${node.toFixed(0)} ms for Node, medians of ${ROUNDS} rounds). ` +
        `Its one self-test took ${(first / node).toFixed(1)}.`,
    );
    if (added > LIMIT) process.exitCode = 1;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

async function time(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}
