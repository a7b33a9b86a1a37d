import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type BoardEvent, replay } from "everyline/crew";
import { expect, test } from "vitest";
import { fileBoard } from "../../src/adapters/board/file-board.ts";
import { publishLogFile } from "../../src/adapters/board/log-file.ts";
import { cacheFile } from "../../src/cli/board/cache-file.ts";
import { snapshotOf } from "../../src/cli/board/snapshot.ts";
import { resumeBoard } from "../../src/crew/board/open-board.ts";
import type { BoardState } from "../../src/crew/board/state.ts";
import { tempDir } from "../support/repository.ts";

/** A board of one pack and some loose events, whose snapshot is already made. */
async function withSnapshot() {
  const dir = tempDir();
  cpSync(fileURLToPath(new URL("../formats/board-1", import.meta.url)), dir, { recursive: true });
  const store = fileBoard({ dir });
  const read = async () => resumeBoard(store, (await snapshotOf(dir, 1)) as BoardState).read();
  await read();
  return { dir, read, events: await store.read(), pack: join(dir, "events/00000001-00000200.json") };
}

const edit = (file: string, from: string, to: string) =>
  writeFileSync(file, readFileSync(file, "latin1").replace(from, to), "latin1");

test("a board that starts from its snapshot is the one that the whole log gives, even if the snapshot is damaged", async () => {
  const { dir, read, events } = await withSnapshot();
  expect(await read()).toEqual(replay(events));
  edit(join(dir, "snapshot"), "w1", "w7");
  expect(await read()).toEqual(replay(events));
});

test("a snapshot hides no damage, neither in what it covers nor after it", async () => {
  const { dir, read, pack } = await withSnapshot();
  const loose = join(dir, "events/00000201.json");
  rmSync(loose);
  await expect(read()).rejects.toThrow(`${loose} is missing`);
  edit(pack, "w1", "w7");
  await expect(read()).rejects.toThrow(`${pack} is not as it was written`);
});

test("a snapshot is not used for a log that was put back to another history", async () => {
  const { read, events, pack } = await withSnapshot();
  const other: BoardEvent[] = JSON.parse(JSON.stringify(events).replaceAll('"w1"', '"w7"'));
  rmSync(pack);
  publishLogFile(pack, 1, other.slice(0, 200));
  expect((await read()).members.has("w7")).toBe(true);
});

test("a cache is read only under its own key, and one that cannot be written is no error", () => {
  const file = join(tempDir(), "cache");
  cacheFile(file, 1).write(Buffer.from("kept"));
  cacheFile(join(file, "below a file"), 1).write(Buffer.from("lost"));
  expect([1, 2].map((key) => cacheFile(file, key).read()?.toString())).toEqual(["kept", undefined]);
});
