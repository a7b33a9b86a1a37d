import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openBoard } from "everyline/crew";
import { fileBoard } from "everyline/node";
import { chromium } from "playwright-core";
import { added, claimed } from "../test/crew/support.ts";
import { debianProgram } from "../test/support/install.ts";
import { fill } from "./board.ts";

const LIMIT_MS = 1000;
const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

/** From the start of a write until Chromium has painted it, on the built `board serve` with 1,000 and 10,000 events. */
export async function run({ rounds = 21 }): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), "everyline-bench-"));
  const browser = await chromium.launch({ executablePath: debianProgram("chromium") });
  const servers = [];

  async function watch(events: number) {
    const folder = await fill(join(dir, String(events)), events);
    const server = spawn(process.execPath, [cli, "board", "--dir", folder, "serve", "--json"], {
      stdio: [0, "pipe", 2],
    });
    servers.push(server);
    const page = await browser.newPage();
    await page.goto(JSON.parse(await once(server.stdout, "data").then(String)).url);
    await page.click("#card-card-1 > summary");
    await page.locator("#card-card-1 .log").waitFor();
    const board = openBoard(fileBoard({ dir: folder }));
    await board.read();
    return { page, board, times: [] };
  }

  try {
    const watched = [await watch(1000), await watch(10_000)];
    for (let round = 0; round < rounds; round++) {
      for (const { page, board, times } of watched) {
        // A new card appears in one round, and moves to another state in the next.
        const card = `new-${round >> 1}`;
        const [state, action] = round % 2 ? ["claimed", claimed(card)] : ["open", added(card)];
        const start = Date.now();
        await board.record("w1", action);
        times.push((await page.evaluate<number>(painted(`#state-${state} > * > #card-${card}`))) - start);
      }
    }
    const [small, large] = watched.map(({ times }) => times.toSorted((a, b) => a - b));
    const median = (times: number[]) => times[times.length >> 1];
    console.log(
      `The page on 10,000 events shows a write after ${median(large)} ms (median of ${rounds}); ` +
        `the slowest took ${large.at(-1)} ms, of at most ${LIMIT_MS}.\n` +
        `That is ${(median(large) / median(small)).toFixed(2)} times as long as on 1,000 events.`,
    );
    if (large.at(-1) > LIMIT_MS) process.exitCode = 1;
  } finally {
    for (const server of servers) server.kill();
    await browser.close();
    rmSync(dir, { recursive: true });
  }
}

/** A script that gives the time just after the first frame that has the element. */
const painted = (selector: string) => `new Promise((resolve) => {
  const look = () => document.querySelector("${selector}") ? setTimeout(() => resolve(Date.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;
