import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { openBoard, replay } from "everyline/crew";
import { fileBoard } from "everyline/node";
import { execa, execaNode } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { BASE, VERIFY } from "../crew/project.ts";
import { added, settings } from "../crew/support.ts";
import { tempDir, tempRepository } from "../support/repository.ts";

const at = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const cli = at("dist/cli.js");

function start(script: string, ...args: string[]) {
  const child = execa(process.execPath, [at(`test/crew/processes/${script}.mjs`), ...args], { reject: false });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

test("four processes go from join to merged with the command alone", async () => {
  const [dir, origin] = [tempDir(), tempRepository({ main: BASE })];
  const board = (...args: string[]) => execaNode(cli, ["board", "--dir", dir, "--as", "lead", ...args]);
  await board("init", "--repository", origin.path, "--base", "main", "--verify", VERIFY, "--no-sandbox");
  const add = (id: string, ...more: string[]) => board("add", "--id", id, "--title", id, "--spec", "Add it.", ...more);
  await add("a");
  await add("b");
  await add("c", "--after", "a");
  const roles = { lead: "coordinator", w1: "worker", w2: "worker", obs: "observer" };
  const members = Object.entries(roles).map(([name, role]) => start("member", cli, dir, name, role));
  await Promise.all(members.map(({ stdout }) => once(stdout, "data")));
  for (const { stdin } of members) stdin.end();

  for (const { exitCode, stderr } of await Promise.all(members)) expect([stderr, exitCode]).toEqual(["", 0]);
  const { cards, members: present } = JSON.parse((await board("show", "--json")).stdout);
  expect([cards.map(({ state, verifier }) => `${state} ${verifier}`), present]).toEqual([
    Array(3).fill("merged obs"),
    [],
  ]);
  await board("cleanup");
  expect(origin.branches()).toEqual(["main"]);
  expect(origin.git("ls-tree", "--name-only", "main").split("\n")).toEqual(["a", "b", "c", "check.sh", "test"]);
});

test("eight processes race for cards, half are killed as they write, and nothing acknowledged is lost", async () => {
  const dir = tempDir();
  const board = openBoard(fileBoard({ dir }));
  await board.record("person", { type: "configured", settings });
  for (let n = 0; n < 100; n++) await board.record("person", added(`card-${n}`));

  const racers = Array.from({ length: 8 }, (_, i) => start("racer", dir, `racer-${i}`));
  await Promise.all(racers.map(({ stdout }) => once(stdout, "data")));
  for (const [i, racer] of racers.entries()) {
    // A racer does nothing but write, so that is where the signal finds it.
    let lines = 0;
    if (i % 2) createInterface(racer.stdout).on("line", () => ++lines === 3 * i && racer.kill("SIGKILL"));
    racer.stdin.end();
  }
  const results = await Promise.all(racers);
  expect(results.map(({ stderr }) => stderr).join("")).toBe("");
  expect(results.filter(({ signal }) => signal === "SIGKILL").length).toBeGreaterThan(0);

  const log = await fileBoard({ dir }).read();
  const stored = new Set(log.map((event) => JSON.stringify(event)));
  const acknowledged = results.flatMap(({ stdout }) => stdout.split("\n").slice(1));
  expect(acknowledged.length).toBeGreaterThan(400);
  expect(acknowledged.filter((event) => !stored.has(event))).toEqual([]);
  const claims = log.flatMap((event) => (event.type === "claimed" ? event.card : []));
  expect(claims.toSorted()).toEqual([...replay(log).cards.keys()].toSorted());
});

test("a host that is killed at each step resumes from the board, and each card is merged once", async () => {
  const [dir, origin] = [tempDir(), tempRepository({ main: BASE })];
  const deaths = [
    "before checked-out",
    "after checked-out",
    "before handed-in",
    "before accepted",
    "before staged",
    "before merged",
  ];
  for (const death of deaths) {
    const { signal, stderr } = await start("host", dir, origin.path, ...death.split(" "));
    expect([death, stderr, signal]).toEqual([death, "", "SIGKILL"]);
    // So that the card that is handed in has to be brought up to a newer base.
    if (death === "before accepted") origin.commit("main", { theirs: "x" });
  }
  const { stdout, stderr } = await start("host", dir, origin.path);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({ present: [], cards: [{ state: "merged" }, { state: "merged" }] });
  expect(origin.git("log", "--grep=Everyline-Task", "--format=%s", "main").split("\n")).toHaveLength(2);
  // All that is left is agents' work that was never handed in.
  const { cards } = replay(await fileBoard({ dir: join(dir, "board") }).read());
  const kept = [...cards.values()].flatMap(({ workspaces }) => workspaces.map(({ name }) => name));
  expect(readdirSync(join(dir, "work")).toSorted()).toEqual(kept.toSorted());
});
