import { scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import { backports, FIX, lib } from "./backport-fixture.ts";
import { everywhere, noAgent, project, results, workBranch, write } from "./fixture.ts";

const WORK = workBranch("2.x");
const parentsOf = (origin, ref: string) => origin.git("log", "-1", "--format=%P", ref).split(" ");

async function opened(files, edits, settings = {}) {
  const made = project({ "2.x": files }, settings);
  await made.run(everywhere(write(edits)));
  return { ...made, tip: made.origin.tip(WORK) };
}

test("a repeat mends a conflict with a real merge, and what the line brings is not the agent's change", async () => {
  const { run, origin, tip, changed, pull } = await opened(
    { a: "1\n" },
    { a: "fixed\n" },
    { checks: { setup: "! grep -q '<<<' a" } },
  );
  const line = origin.commit("2.x", { a: "moved\n", ".github/workflows/ci.yml": "on: push\n" });
  const agent = scriptedAgent({ implement() {}, repair: everywhere(write({ a: "moved and fixed\n" })) });
  expect((await run(agent)).targets).toMatchObject([{ status: "opened", action: "revised", warnings: [] }]);
  expect(agent.turns[1].prompt).toContain("conflict-unresolved");
  expect([parentsOf(origin, WORK), changed("2.x")]).toEqual([[tip, line], ["a"]]);
  expect(pull("2.x").body).toContain(`"commit":"${origin.tip(WORK)}"`);
  expect((await run(noAgent)).targets[0].action).toBe("none");
});

test("a pull request that merges cleanly is left alone, and two changelog entries need no agent", async () => {
  const { run, origin, tip } = await opened({ "CHANGELOG.md": "# Log\n" }, { "CHANGELOG.md": "# Log\n- ours\n" });
  origin.commit("2.x", { other: "x\n" });
  expect([(await run(noAgent)).targets[0].action, origin.tip(WORK)]).toEqual(["none", tip]);
  const line = origin.commit("2.x", { "CHANGELOG.md": "# Log\n- theirs\n" });
  expect((await run(noAgent)).targets[0].action).toBe("revised");
  expect([parentsOf(origin, WORK), origin.read(WORK, "CHANGELOG.md")]).toEqual([
    [tip, line],
    "# Log\n- theirs\n- ours\n",
  ]);
});

test("a revision is judged as it will land, after the line has renamed a helper that it calls", async () => {
  const files = { "help.sh": "old() { true; }\n", "main.sh": "true\n" };
  const { run, origin, tip } = await opened(
    files,
    { "main.sh": ". ./help.sh; old\n" },
    { checks: { verify: "sh main.sh" } },
  );
  const line = origin.commit("2.x", { "help.sh": "new() { true; }\n" });
  const task = { feedback: { "2.x": "Use the new name." } };
  expect(results(await run(everywhere(write({ NOTE: "x\n" })), { task, repairRounds: 0 }))).toEqual({
    "2.x": "verify-failed",
  });

  const implement = (context) => {
    everywhere(write({ "main.sh": ". ./help.sh; new\n" }))(context);
    return { "2.x": { summary: "Calls the helper.", revision: "Now by its new name." } };
  };
  expect((await run(implement, { task })).targets).toMatchObject([
    { action: "revised", revision: "Now by its new name." },
  ]);
  expect([parentsOf(origin, `${WORK}^`), origin.git("show", "--format=%b", "--name-only", WORK)]).toEqual([
    [tip, line],
    expect.stringMatching(/^Now by its new name\..*\nmain\.sh$/s),
  ]);
});

test("with no agent, a backport that now conflicts keeps its pull request and says how to merge", async () => {
  const { origin, run } = backports({ old: {} }, { checks: {} });
  const fix = origin.commit("main", FIX);
  await run([fix]);
  origin.commit("old", { "lib.sh": lib("$((41))") });
  const error = { code: "agent-needed", message: expect.stringContaining("git merge origin/old") };
  expect((await run([fix])).targets).toMatchObject([{ error, pullRequest: { state: "open" } }]);
});

test("a pull request that its line has overtaken is reported as empty", async () => {
  const { run, origin } = await opened({ a: "1\n" }, { a: "fixed\n" });
  origin.commit("2.x", { a: "fixed by hand\n" });
  const implement = (context) => {
    everywhere(write({ a: "fixed by hand\n" }))(context);
    return { "2.x": { summary: "The line's own fix in a is right as it is." } };
  };
  expect((await run(implement)).targets).toMatchObject([
    { action: "revised", warnings: [expect.stringContaining("no longer changes anything on 2.x")] },
  ]);
});
