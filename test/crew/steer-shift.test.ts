import { editCard, openBoard } from "everyline/crew";
import { scriptedAgent } from "everyline/testing";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../support/repository.ts";
import { card, crew, states } from "./project.ts";

test("a waiver that is granted during a session costs the card neither an attempt nor its work", async () => {
  const { run, board, files } = crew();
  const agent = scriptedAgent({
    async implement({ checkouts }) {
      if (agent.turns.length > 1) return;
      writeFiles(checkouts[0].path, { "guide.md": "How to use it.\n" });
      await editCard(openBoard(board), { card: "a", waiver: "It is documentation." });
    },
  });
  expect(states(await run({ agent, maxAttempts: 1, cards: [card("a")] }))).toEqual(["a merged"]);
  expect(files()).toContain("guide.md");
});

test("a card that is edited and handed in again during its verification is verified anew", async () => {
  const { run, board, adapters } = crew();
  const seen: string[] = [];
  const onEvent = ({ event }) => seen.push(event.type);
  let edited = false;
  const shell = {
    async run(...call) {
      if (seen.includes("verifying") && !edited) {
        edited = true;
        await editCard(openBoard(board), { card: "a", spec: "Add the file <b> too." });
        await vi.waitUntil(() => seen.filter((type) => type === "handed-in").length === 2, 30_000);
      }
      return adapters.shell.run(...call);
    },
  };
  expect(states(await run({ shell, onEvent, cards: [card("a")] }))).toEqual(["a merged"]);
  expect(edited).toBe(true);
});
