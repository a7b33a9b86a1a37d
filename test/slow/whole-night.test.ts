import { answerCard, closeCard, openBoard } from "everyline/crew";
import { scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import { checkOutCard } from "../../src/crew/work/check-out.ts";
import { BASE, card, crew, feature, idIn, read, sessionsOf, states } from "../crew/project.ts";
import { HOUR } from "../crew/support.ts";
import { writeFiles } from "../support/repository.ts";

const LIST = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";

test("a night ends with only the ambiguous and the finished card waiting, and an answer and a close end those", async () => {
  const { run, board, origin, adapters } = crew({
    main: { ...BASE, list: LIST, "CHANGELOG.md": "# Changes\n\n- Begun\n" },
  });
  const cards = [
    card("silent"),
    card("top"),
    card("bottom"),
    card("chained", { after: ["top"] }),
    card("docs", { waiver: "It is documentation." }),
    card("unclear"),
    card("done"),
  ];
  const agent = scriptedAgent({
    implement({ prompt, checkouts: [{ path }] }) {
      const id = idIn(prompt);
      if (id === "done") return { main: { changed: false, summary: "The list is there already." } };
      if (id === "unclear" && !prompt.includes("Use MIT."))
        return JSON.stringify({ notes: [{ kind: "park", text: "Which licence?" }] });
      const own = {
        top: { ...feature(id), list: read(path, "list").replace("one", "1") },
        bottom: { ...feature(id), list: read(path, "list").replace("seven", "7") },
        docs: { "README.md": "Read me.\n" },
        // Its file has to come from the worker that went silent.
        silent: { "test/silent.sh": "test -f silent\n" },
      };
      writeFiles(path, {
        ...(own[id] ?? feature(id)),
        "CHANGELOG.md": read(path, "CHANGELOG.md").replace("\n\n", `\n\n- ${id}\n`),
      });
    },
  });

  // In the evening, a worker in a window of its own takes a card and is never heard of again.
  await run({ cards, signal: AbortSignal.abort() }).catch(() => {});
  const person = openBoard(board);
  await person.record("ghost", { type: "joined", role: "worker" });
  await person.record("ghost", { type: "claimed", card: "silent" });
  const { folders } = await checkOutCard({ ...adapters, board: person, name: "ghost" }, "silent");
  writeFiles(folders[0].path, { silent: "half\n" });
  // The crew's clock runs fast until it has found that out.
  let ahead = 0;
  const clock = {
    now: () => Date.now() + ahead,
    async sleep(_: number, signal?: AbortSignal) {
      if (!signal?.aborted) await new Promise((wake) => setTimeout(wake, 100));
    },
  };
  const onEvent = ({ event }) => {
    const waiting = event.type === "joined" || event.type === "pulse";
    if (waiting && event.by === "crew-coordinator" && ahead < 0.6 * HOUR) ahead += HOUR / 7;
  };

  const night = await run({ agent, cards, clock, onEvent, workers: 3 });
  expect(states(night).filter((state) => !state.endsWith(" merged"))).toEqual(["unclear parked", "done parked"]);
  expect(sessionsOf(agent).sort()).toEqual(cards.map(({ id }) => id).sort());
  expect(night.incidents).toMatchObject([{ text: expect.stringContaining("ghost went silent") }]);

  await answerCard(person, { card: "unclear", text: "Use MIT." });
  await closeCard(person, { card: "done", reason: "It was done last week." });
  const morning = await run({ agent, cards, clock });
  expect(states(morning).filter((state) => !state.endsWith(" merged"))).toEqual(["done closed"]);
  expect(origin.git("show", "main:list", "main:silent")).toMatch(/^1\n.*\n7\nhalf$/s);
  expect(
    origin
      .git("show", "main:CHANGELOG.md")
      .match(/(?<=^- )\w+/gm)
      ?.sort(),
  ).toEqual(["Begun", "bottom", "chained", "docs", "silent", "top", "unclear"]);
  expect([...(await person.read()).cards.values()].flatMap(({ id, workspaces }) => workspaces.map(() => id))).toEqual(
    [],
  );
});
