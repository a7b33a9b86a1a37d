import { cpSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { cardHistory, journalOf, morningReport, openBoard } from "everyline/crew";
import { expect, test } from "vitest";
import { fileBoard } from "../../src/adapters/board/file-board.ts";
import { tempDir } from "../support/repository.ts";
import { merged } from "./support.ts";

// It holds events of every kind, packed and loose. Never write it again: add a folder for a new format instead.
const stored = fileURLToPath(new URL("../formats/board-1", import.meta.url));

test("a board of format 1 opens whole, and work on it goes on", async () => {
  const dir = tempDir();
  cpSync(stored, dir, { recursive: true });
  const board = openBoard(fileBoard({ dir }));
  const [state, events] = [await board.read(), await fileBoard({ dir }).read()];
  expect({
    report: morningReport(state),
    journal: journalOf(events, "w1"),
    work: state.cards.get("e")?.work,
  }).toMatchObject(JSON.parse(readFileSync(`${stored}/expected.json`, "utf8")));
  expect(cardHistory(events, "f").map(({ by, text }) => `${by} ${text}`)).toEqual([
    "lead added it",
    "w2 claimed it",
    "w1 freed it, since w2 went silent",
  ]);

  await board.record("next", { type: "joined", role: "coordinator" });
  await board.record("next", merged("e"));
  expect((await openBoard(fileBoard({ dir })).read()).cards.get("e")?.state).toBe("merged");
});
