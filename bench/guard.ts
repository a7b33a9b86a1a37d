import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROUNDS = 41;
const LIMIT = 2;
const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

/** The built `everyline guard` against a bare Node start, in interleaved rounds. */
export async function run(): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), "everyline-bench-"));
  try {
    // Its longest path: a session past the limit, and a write that has to be followed on the disk.
    mkdirSync(join(dir, "state/started"), { recursive: true });
    writeFileSync(join(dir, "state/started/old"), new Date(0).toISOString());
    const call = { tool_name: "Write", tool_input: { file_path: "notes/handover.md", content: "x".repeat(10_000) } };
    const input = JSON.stringify({ session_id: "old", cwd: dir, hook_event_name: "PreToolUse", ...call });
    // Extra certificates make every Node start about three times as slow, which would flatter the ratio.
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
    const node = (args: string[], input?: string) => String(execFileSync(process.execPath, args, { env, input }));
    const guard = () => node([cli, "guard", "--state", join(dir, "state"), "--notes", join(dir, "notes")], input);
    writeFileSync(join(dir, "empty.cjs"), "");
    const bare = () => node([join(dir, "empty.cjs")]);
    if (!/additionalContext.*age limit/.test(guard())) throw new Error(`The guard did not pass the note: ${guard()}`);

    const rounds = Array.from({ length: ROUNDS }, () => [time(bare), time(guard)]);
    const [floor, cost] = [0, 1].map(
      (column) => rounds.map((round) => round[column]).sort((a, b) => a - b)[ROUNDS >> 1],
    );
    console.log(
      `everyline guard: ${(cost / floor).toFixed(2)} times a bare Node start, of at most ${LIMIT} ` +
        `(${cost.toFixed(0)} ms against ${floor.toFixed(0)} ms, medians of ${ROUNDS} rounds)`,
    );
    if (cost / floor > LIMIT) process.exitCode = 1;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function time(action: () => unknown): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}
