import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Action, openBoard } from "everyline/crew";
import { fileBoard } from "everyline/node";
import { accepted, added, claimed, handedIn, line, merged, settings, sha, verifying } from "../test/crew/support.ts";

const LIMITS = { growth: 10, starts: 10 };
const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

// A word as long as that path makes a write load the secret scanner, which is the slower case.
const COMMANDS: Record<string, (round: number) => string[]> = {
  "show --json": () => ["show", "--json"],
  show: () => ["show"],
  report: () => ["report"],
  note: () => ["note", "The change to src/parser/tokens.ts is done, and its tests are next."],
  add: (round) => ["add", "--id", `new-${round}`, "--title", "One more", "--spec", "See src/parser/tokens.ts."],
  claim: (round) => ["claim", `new-${round}`],
  wait: () => ["wait"],
  join: () => ["join", "--role", "worker"],
  history: () => ["history", "card-1"],
  journal: () => ["journal"],
};

/** The built `everyline board` on 1,000 and 10,000 events against a bare Node start, in interleaved rounds. */
export async function run({ rounds = 21 }): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), "everyline-bench-"));
  try {
    const boards = [await fill(join(dir, "small"), 1000), await fill(join(dir, "large"), 10_000)];
    writeFileSync(join(dir, "empty.cjs"), "");
    const times = new Map<string, number[]>();
    // Extra certificates make every Node start about three times as slow, which would flatter the ratio.
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
    const time = (key: string, args: string[]) => {
      const start = performance.now();
      execFileSync(process.execPath, args, { env, maxBuffer: 1 << 26 });
      times.set(key, [...(times.get(key) ?? []), performance.now() - start]);
    };
    for (let round = 0; round < rounds; round++) {
      for (const [name, args] of Object.entries(COMMANDS)) {
        time("bare", [join(dir, "empty.cjs")]);
        for (const board of boards) time(name + board, [cli, "board", "--dir", board, "--as", "w1", ...args(round)]);
      }
    }

    const median = (key: string) => times.get(key).toSorted((a, b) => a - b)[times.get(key).length >> 1];
    console.log(
      `everyline board on 10,000 events (medians of ${rounds}; bare Node takes ${median("bare").toFixed(0)} ms)`,
    );
    for (const name of Object.keys(COMMANDS)) {
      const [small, large] = boards.map((board) => median(name + board));
      const [growth, starts] = [large / small, large / median("bare")];
      console.log(
        `  ${name.padEnd(12)}${starts.toFixed(2)} bare starts, of at most ${LIMITS.starts}; ` +
          `${growth.toFixed(2)} times its cost on 1,000 events, of at most ${LIMITS.growth}`,
      );
      if (growth > LIMITS.growth || starts > LIMITS.starts) process.exitCode = 1;
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** A board of cards that went all the way, with text and evidence of a usual size. */
export async function fill(dir: string, events: number): Promise<string> {
  const board = openBoard(fileBoard({ dir }));
  await board.record("lead", { type: "configured", settings: { ...settings, silence: 86_400_000 } });
  const roles = { lead: "coordinator", w1: "worker", obs: "observer" } as const;
  for (const [name, role] of Object.entries(roles)) await board.record(name, { type: "joined", role });

  const state = await board.read();
  const words = (count: number) => "word ".repeat(count);
  const runs = [{ command: "make test", outcome: "failed", ending: "exit 1", output: words(100), on: "base" }];
  const gates = ["security", "verify", "tests"].map((gate) => ({ gate, status: "passed", summary: words(10), runs }));
  const baseline = { tree: sha(1), folderTree: sha(1), skip: ["node_modules"], nested: [] };
  for (let n = 0; state.version < events; n++) {
    const card = `card-${n}`;
    const folders = [{ ...line, directory: card, path: join(dir, card), base: sha(0), baseline }];
    const life: [string, Action][] = [
      ["lead", added(card, [], { spec: words(150) })],
      ["w1", claimed(card)],
      ["w1", { type: "checked-out", card, workspace: card, folders }],
      ["w1", { type: "noted", text: words(40) }],
      ["obs", { type: "pulse" }],
      ["w1", handedIn(card, n, { summary: words(40) })],
      ["obs", verifying(card)],
      ["obs", accepted(card, n, { gates })],
      ["lead", merged(card, n)],
      ["lead", { type: "cleaned", card, workspace: card }],
    ];
    for (const [by, action] of life.slice(0, events - state.version)) await board.record(by, action);
  }
  return dir;
}
