import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir } from "../support/repository.ts";
import { base, CATCHES, FIX, judge, NOTE, runner, skipping } from "./evidence-fixture.ts";
import { noAgent } from "./fixture.ts";

const once = { options: { repairRounds: 0 } };
const NEW = { "test/new.sh": CATCHES };

describe.each([true, false])("with TAP: %s", (tap) => {
  const red = base(tap, { "test/known.sh": CATCHES });
  const repro = { task: { reproduce: "sh repro.sh" } };

  test.each([
    ["a fix with a test", "tested", base(tap), { ...FIX, ...NEW }],
    ["a fix with no test", "none", base(tap), FIX],
    ["a fix that turns verify green", "proven", red, FIX],
    ["the same, with a test added", "proven", red, { ...FIX, ...NEW }],
    ["the same, with that test edited", "tested", red, { ...FIX, "test/known.sh": `${CATCHES}true && ${CATCHES}` }],
    ["a fix that reproduce sees", "proven", base(tap, { "repro.sh": CATCHES }), FIX, repro],
    [
      "a test of a helper that the change adds",
      "tested",
      base(tap),
      { "help.sh": "true\n", "test/new.sh": "sh help.sh\n" },
    ],
    [
      "a failing test that the script leaves out",
      "none",
      base(tap),
      { ...NOTE, ...NEW, "check.sh": runner(tap, skipping("new")) },
    ],
    [
      "a failing test that an unknown file leaves out",
      "none",
      base(tap, { "check.sh": runner(tap, 'grep -qs "$t" quarantine && continue') }),
      { ...NEW, "test/empty.sh": "true\n", quarantine: "test/new.sh\n" },
    ],
    ["deleting the test that fails", "none", red, { ...NOTE, "test/known.sh": null }],
    ["emptying the test that fails", "none", red, { ...NOTE, "test/known.sh": "true\n" }],
    [
      "switching it off in an unknown file",
      "none",
      { ...red, "check.sh": runner(tap, 'grep -qs "$t" quarantine && continue') },
      { quarantine: "test/known.sh\n", "test/empty.sh": "true\n" },
    ],
    ["an empty script where reproduce had none", "none", base(tap), { ...NOTE, "repro.sh": "" }, repro],
    ["a real script where reproduce had none", "tested", base(tap), { ...FIX, "repro.sh": CATCHES }, repro],
    [
      "an edit to reproduce's script",
      "none",
      base(tap, { "repro.sh": CATCHES }),
      { ...NOTE, "repro.sh": "true\n" },
      repro,
    ],
    [
      "an edit to a test that reproduce runs",
      "none",
      red,
      { ...NOTE, "test/known.sh": "true\n" },
      { task: { reproduce: "sh check.sh" } },
    ],
    [
      "a good test beside a reproduce that aborts",
      "none",
      base(tap),
      { ...FIX, ...NEW },
      { task: { reproduce: "kill -ABRT $$" } },
    ],
  ])("%s is %s", async (_, expected, files, edits, more = {}) => {
    expect((await judge(files, edits, { ...once, ...more })).claim).toBe(expected);
  });

  test.each(["reproduce", "verify"])("a repair outside the checkout is no evidence from %s", async (which) => {
    const outside = join(tempDir(), "repaired");
    const check = `test -e ${outside}\n`;
    const edits = () => {
      writeFileSync(outside, "");
      return NOTE;
    };
    const { claim } = await (which === "verify"
      ? judge(base(tap, { "test/known.sh": check }), edits, once)
      : judge(base(tap), edits, { ...once, task: { reproduce: check } }));
    expect(claim).toBe("none");
  });

  test("a test that passes only the first time is no evidence", async () => {
    const edits = { ...NOTE, "test/new.sh": `mkdir ${join(tempDir(), "ran")}\n` };
    expect((await judge(base(tap), edits, once)).claim).toBe("none");
  });

  test("a test that verify does not run is asked about once, and counts with a command that runs it", async () => {
    const edits = { ...FIX, "spec/new.sh": CATCHES };
    const without = await judge(base(tap), edits);
    expect([without.claim, without.kinds]).toEqual(["none", ["implement", "repair", "review"]]);
    expect(without.agent.turns[1].prompt).toMatch(/give no evidence.*or are not run.*as "test"/s);
    expect(without.target.gates.find(({ gate }) => gate === "tests").summary).toContain("or are not run");
    const given = await judge(base(tap), edits, { answer: { test: "sh spec/new.sh" } });
    expect([given.claim, given.kinds]).toEqual(["tested", ["implement", "review"]]);
  });

  test("a lost test and an edited one are named at the top", async () => {
    const files = base(tap, { "test/other.sh": "true # other\n", "test/third.sh": "true # third\n" });
    const edits = { ...FIX, "test/old.sh": null, "test/other.sh": CATCHES, "check.sh": runner(tap, skipping("third")) };
    const [top] = (await judge(files, edits)).body.split("### ");
    expect(top).toMatch(/gone or skipped:\*\* `test\/old.sh`, `test\/third.sh`\./);
    expect(top).toMatch(/this change edits:\*\* `check.sh`, `test\/old.sh`, `test\/other.sh`/);
  });
});

test("an earlier line of a command fails it", async () => {
  expect((await judge(base(false), FIX, { checks: { verify: "grep -q 41 lib.sh\ntrue" } })).claim).toBe(
    "verify-failed",
  );
  expect((await judge(base(false), FIX, { checks: { verify: "false\ntrue" } })).claim).toBe("verify-failed");
});

test("a reproduce that cannot find its script shows as broken before the agent starts", async () => {
  const { events, agent } = await judge(
    base(false),
    { ...FIX, "repro.js": "" },
    { task: { reproduce: "node repro.js" } },
  );
  expect(events.find(({ type }) => type === "reproduced")).not.toHaveProperty("affected");
  expect(agent.turns[0].prompt).toContain("broken here (could not find its script)");
});

test.each(["no-such-program", "node missing.js", "sh missing.sh"])(
  "verify `%s` fails before the agent",
  async (verify) => {
    const { claim, kinds } = await judge(base(false), FIX, { checks: { verify } });
    expect([claim, kinds]).toEqual(["verify-failed", []]);
  },
);

test("requireProof accepts a tested change, unless it asks for independent proof", async () => {
  const claim = async (requireProof, files = base(true)) =>
    (await judge(files, { ...FIX, ...NEW }, { ...once, settings: { requireProof } })).claim;
  const red = base(true, { "test/known.sh": CATCHES });
  expect([await claim(true), await claim("independent"), await claim("independent", red)]).toEqual([
    "tested",
    "not-proven",
    "proven",
  ]);
});

test("the pull request says what tested means, names the tests, and shows the risks apart", async () => {
  const { body } = await judge(
    base(true),
    { ...FIX, ...NEW },
    { answer: { summary: "Done.", risks: ["Callers may expect 41."] } },
  );
  expect(body).toMatch(/\*\*Tested on `main`\.\*\*.*not that they are about the bug/);
  expect(body).toMatch(/Failing: `test\/new.sh`.*Passing: `test\/new.sh`/);
  expect(body).toContain("> Done.\n\nRisks that the agent sees:\n\n- Callers may expect 41.");
});

test("the agent's test command and risks survive a run that dies before the pull request", async () => {
  const made = await judge(
    base(false),
    { ...FIX, "spec/new.sh": CATCHES },
    { answer: { test: "sh spec/new.sh # fixes #1", risks: ["It fixes #1 only.", "Ask @team."] } },
  );
  const risks = (body) => /Risks that the agent sees:(\n+- .*){2}/.exec(body)[0];
  made.host.pullRequests.length = 0;
  expect((await made.run(noAgent)).targets[0]).toMatchObject({ status: "opened", tested: true });
  expect(risks(made.pull("main").body)).toBe(risks(made.body));
  expect(made.origin.git("log", "-1", "--format=%B", "everyline/fix-1/main")).not.toContain("#1");
});

describe("on a base that already fails", () => {
  const failing = (tap, more = {}) => base(tap, { "test/rotten.sh": "false\n", ...more });

  test("the agent is told, and a change that breaks nothing more opens", async () => {
    const { claim, kinds, agent, body } = await judge(failing(true), { ...FIX, ...NEW });
    expect([claim, kinds]).toEqual(["tested", ["implement", "review"]]);
    expect(agent.turns[0].prompt).toMatch(/already fails in .*Leave it alone.*\n\n```text\ntest\/rotten.sh\n/);
    expect(body).toContain("fail both with and without this change:** `test/rotten.sh`");
  });

  test.each([
    ["breaks a test that passed", { "test/zed.sh": ". ./lib.sh; test $(answer) = 41\n" }, FIX],
    ["adds a test that fails", {}, { ...NOTE, ...NEW }],
    ["crashes the runner", { "test/zed.sh": "grep -q 41 lib.sh || kill $PPID\n" }, FIX],
    ["makes a test vanish", { "check.sh": runner(true, "grep -q 42 lib.sh && [ $t = test/old.sh ] && continue") }, FIX],
  ])("a change that %s fails", async (_, more, edits) => {
    expect((await judge(failing(true, more), edits, once)).claim).toBe("verify-failed");
  });

  test("a change may remove a test itself", async () => {
    expect((await judge(failing(true), { ...FIX, "test/old.sh": null })).body).toContain(
      "gone or skipped:** `test/old.sh`",
    );
  });

  test("with no results per test, the agent is asked once and never ordered to fix it", async () => {
    const { target, kinds, agent } = await judge(failing(false), FIX);
    expect([target.error.code, kinds]).toEqual(["verify-failed", ["implement", "repair"]]);
    expect(agent.turns[1].prompt).toContain("Is that failure part of this task?");
    expect(agent.turns[1].prompt).not.toMatch(/repair your change/);
    expect(target.error.message).toContain("checks.results");
  });

  test("a results file that this run did not write counts for nothing", async () => {
    const xml = '<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>';
    const checks = { verify: "false", results: "reports/*.xml" };
    expect((await judge(base(false, { "reports/old.xml": xml }), FIX, { ...once, checks })).claim).toBe(
      "verify-failed",
    );
    const writing = { ...checks, verify: `mkdir reports; echo '${xml}' > reports/new.xml; false` };
    expect((await judge(base(false), FIX, { ...once, checks: writing })).body).toContain("without this change:** `b`");
  });
});

test.each([
  ["is judged again", {}, { proven: false, tested: true }, /\*\*Tested on/],
  [
    "loses its claim if that fails",
    { gates: [{ name: "no", check: async () => ({ status: "failed", summary: "No." }) }] },
    { proven: false },
    /\*\*Unproven on `main`\.\*\* .*earlier rules/,
  ],
])("a pull request that the first rules called proven %s", async (_, options, claims, text) => {
  const { run, host, pull, body } = await judge(base(true), { ...FIX, ...NEW });
  const earlier = body
    .replace('"proven":false,"tested":true,"rules":2', '"proven":true')
    .replace("**Tested", "**Proven");
  host.edit(pull("main"), { body: earlier });
  expect((await run(noAgent, options)).targets[0]).toMatchObject({ status: "opened", ...claims });
  expect(pull("main").body).toMatch(text);
  expect(pull("main").body).not.toMatch(/Proven|"proven":true/);
});
