import { EverylineError } from "everyline";
import { memoryBoard, runCrew } from "everyline/crew";
import { memoryHost, scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import { everywhere, noAgent, write } from "../run/fixture.ts";
import { tempRepository } from "../support/repository.ts";
import { BASE, crewAtWork, feature, project } from "./project.ts";
import { line } from "./support.ts";

const FORK = "bot/widgets";
const user = { login: "bot", email: "bot@example.invalid" };
const sign = async () => "a signature";

function crew(settings = {}) {
  const { origin, adapters, repositories } = project();
  const fork = tempRepository({ main: BASE });
  const host = memoryHost({ remotes: { [line.repository]: origin.path, [FORK]: fork.path }, user });
  const options = {
    ...adapters,
    host,
    board: memoryBoard(),
    repositories: [{ ...repositories[0], ...settings }],
    cards: [{ id: "a", title: "Add a", spec: "Add a.", repository: line.repository }],
    agent: scriptedAgent({ implement: everywhere(write(feature("a"))) }),
    delivery: "pull-request",
    stagger: 0,
    retryDelay: 0,
  };
  return { origin, fork, host, run: (more = {}) => runCrew({ ...options, ...more }) };
}

test("a crew signs as the token's user, works in a fork under its own names, and cleans up there", async () => {
  const { origin, fork, host, run } = crew({ fork: FORK, workBranch: "bot/{task}-{hash}" });
  origin.commit("main", { LATER: "x" });
  async function checkAccess(_, { fork }) {
    if (!fork) throw new EverylineError("permission-denied", "The token may only read.");
  }
  expect((await run({ sign, host: { ...host, checkAccess } })).cards).toMatchObject([{ state: "published" }]);
  const [pull] = host.pullRequests;
  expect(pull).toMatchObject({ fork: FORK, head: expect.stringMatching(/^bot\/a-/), headCommit: fork.tip(pull.head) });
  expect(fork.git("cat-file", "commit", pull.head)).toMatch(
    /committer bot <bot@example.invalid>.*\ngpgsig a signature/,
  );

  host.edit(pull, { state: "merged" });
  expect((await run({ agent: noAgent })).cards).toMatchObject([{ state: "merged" }]);
  expect([origin.branches(), fork.branches()]).toEqual([["main"], ["main"]]);
});

test("a crew stops before any agent for a rule, a broken signer, or a fork that the host cannot use", async () => {
  const { host, run } = crew();
  host.rules.set("main", { signatures: true });
  await expect(run({ agent: noAgent })).rejects.toMatchObject({ code: "branch-rule" });
  await expect(run({ agent: noAgent, sign: async () => "" })).rejects.toThrow("cannot sign");
  await expect(crew({ fork: FORK }).run({ agent: noAgent, host: { ...host, forks: false } })).rejects.toThrow("`fork`");
});

test("a member is refused a checkout for a rule", async () => {
  const { adapters, start } = await crewAtWork();
  adapters.host.branchRules = async () => ({ protectedBy: "*" });
  await expect(start("a")).rejects.toMatchObject({ code: "branch-rule" });
});

test("a card whose pull request was merged into another base is parked, not merged", async () => {
  const { host, run } = crew();
  await run();
  host.edit(host.pullRequests[0], { base: "other", state: "merged" });
  const report = await run({ agent: noAgent });
  expect([report.cards[0].state, host.pullRequests.length]).toEqual(["parked", 1]);
  expect(JSON.stringify(report)).toContain("from main to other");
});
