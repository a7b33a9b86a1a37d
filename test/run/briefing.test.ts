import { scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import {
  buggy,
  everywhere,
  fix,
  fixIn,
  healthy,
  old,
  pathOf,
  project,
  REPRODUCE,
  results,
  VERIFY,
  write,
} from "./fixture.ts";

const kinds = (agent) => agent.turns.map(({ kind }) => kind);

test("the agent is told of the fix, the setup, each check's result and the lines that are alike", async () => {
  const lines = { "1.x": old, "2.x": buggy, "3.x": { ...buggy, "other.sh": "true\n" }, main: buggy };
  const { run, origin, plan } = project(lines, {
    maintainedBranches: ["1.x", "2.x", "3.x"],
    checks: { setup: "true", verify: VERIFY },
  });
  const ref = origin.commit("main", healthy);
  const agent = scriptedAgent({ implement: fix });
  await run(agent, { task: { references: [{ ref }] } });
  const [, two, three] = plan().targets.map(({ directory }) => directory);
  const { prompt } = agent.turns[0];
  expect(prompt).toContain("The setup command has already been run in it. The verify command passes on its base.");
  expect(prompt).toMatch(/is the fix.*A person's change.*\n\+max.*-gt.*## What counts as evidence/s);
  expect(prompt).toContain(`are identical in ${two} and ${three},`);
});

test("the review runs in a fresh session, and gets what the gates and the author said", async () => {
  const { run, plan } = project({ "1.x": healthy, "2.x": buggy, "3.x": buggy }, { checks: { verify: VERIFY } });
  const scripted = scriptedAgent({
    implement(context) {
      for (const line of ["2.x", "3.x"])
        for (const step of [fixIn, write({ "a.min.js": "MINIFIED" })]) step(pathOf(context, line));
      return { "1.x": "It compares the right way.", "2.x": "Turned it round." };
    },
  });
  const sessions = [];
  const agent = {
    async start(workspace) {
      const [session, turns] = [await scripted.start(workspace), []];
      sessions.push(turns);
      return { ...session, turn: (request) => turns.push(request.kind) && session.turn(request) };
    },
  };
  await run(agent);
  expect(sessions).toEqual([["implement"], ["review"]]);
  const { prompt } = scripted.turns[1];
  expect(prompt).toMatch(/left this line alone.*It compares the right way.*Turned it round.*verify: passed/s);
  expect(prompt.match(/\n\+max/g)).toHaveLength(1);
  expect(prompt).toContain(`The diff is the same as in ${plan().targets[1].directory}.`);
  expect(prompt).toContain("a.min.js (new, generated)");
  expect(prompt).not.toContain("MINIFIED");
});

test("a reviewer can send back a line that was left alone, unless reproduce has cleared it", async () => {
  const implement = (context) => fixIn(pathOf(context, "2.x"));
  const review = () => ({ "1.x": agent.turns.length === 2 ? "reject" : "approve" });
  const agent = scriptedAgent({ implement, review, repair: fix });
  expect(results(await project({ "1.x": old, "2.x": buggy }).run(agent))).toEqual({ "1.x": "opened", "2.x": "opened" });
  const cleared = project({ "1.x": healthy, "2.x": buggy }, {}, { reproduce: REPRODUCE });
  expect(results(await cleared.run({ implement, review: () => ({ "1.x": "reject" }) }))).toEqual({
    "1.x": "unchanged",
    "2.x": "opened",
  });
});

test("an error for a reply leaves no line unchanged: the agent is asked once more, and the line can be retried", async () => {
  const { run, pull } = project({ "1.x": old, "2.x": buggy });
  const limited = "API Error 429: rate limit";
  const implement = (context) => [fixIn(pathOf(context, "2.x")), limited].at(-1);
  const agent = scriptedAgent({ implement, repair: () => limited });
  const report = await run(agent);
  expect(report.targets).toMatchObject([{ error: { code: "agent-failed", retryable: true } }, { status: "opened" }]);
  expect(kinds(agent)).toEqual(["implement", "repair", "review"]);
  expect(pull("2.x").body).not.toMatch(/API Error|left alone/);
  expect(results(await run({ implement: () => limited, repair: everywhere(fixIn) }))["1.x"]).toBe("opened");
});

test("an error for a reply does not count as carrying out feedback", async () => {
  const { run, origin } = project({ "2.x": buggy });
  await run(fix);
  const tip = origin.tip("everyline/fix-1/2.x");
  const report = await run(
    { implement: () => "Overloaded", repair: () => "Overloaded" },
    { task: { feedback: { "2.x": "Rename it." } } },
  );
  expect([results(report), origin.tip("everyline/fix-1/2.x")]).toEqual([{ "2.x": "agent-failed" }, tip]);
});
