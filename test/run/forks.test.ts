import * as fs from "node:fs";
import { applySweep, planSweep, taskStatus } from "everyline";
import { isomorphicGit } from "everyline/isomorphic";
import { nativeGit } from "everyline/node";
import { memoryHost } from "everyline/testing";
import http from "isomorphic-git/http/node";
import { expect, test, vi } from "vitest";
import { useGitServers } from "../git/engine-fixture.ts";
import { tempDir, tempRepository } from "../support/repository.ts";
import { buggy, everywhere, fix, noAgent, project, REPOSITORY, results, workBranch, write } from "./fixture.ts";

const FORK = "bot/widgets";
const work = workBranch("2.x");
const serve = useGitServers();
const engines = {
  nativeGit: () => nativeGit({ dir: tempDir(), history: 2 }),
  isomorphicGit: () => isomorphicGit({ fs, http, dir: tempDir(), history: 2 }),
};

/** A repository that takes no pushes, and a fork of it as it is now. Equal lines give equal commits. */
function forked(settings = {}, make = tempRepository) {
  const [origin, fork] = [make({ "2.x": buggy }), make({ "2.x": buggy })];
  origin.git("config", "http.receivepack", "false");
  const host = memoryHost({
    remotes: { [REPOSITORY]: origin.remote ?? origin.path, [FORK]: fork.remote ?? fork.path },
  });
  const { run, plan } = project({ "2.x": {} }, { fork: FORK, ...settings });
  return { origin, fork, host, plan, run: (agent, options = {}) => run(agent, { host, ...options }) };
}

test.each(Object.entries(engines))(
  "%s takes work through a fork that is far behind, to its sweep",
  async (_, engine) => {
    const { origin, fork, host, plan, run } = forked({}, serve);
    for (let i = 0; i < 5; i++) origin.commit("2.x", { [`later-${i}`]: `${i}` });
    // What the fork calls 2.x is not the line.
    fork.commit("2.x", { STRAY: "x" });
    const checkAccess = vi.fn(async () => {});

    expect(results(await run(fix, { git: engine(), host: { ...host, checkAccess } }))).toEqual({ "2.x": "opened" });
    expect(checkAccess).toHaveBeenCalledWith(REPOSITORY, expect.objectContaining({ fork: FORK }));
    expect(fork.git("rev-parse", `${work}^`)).toBe(origin.tip("2.x"));

    fork.commit(work, { PERSON: "x" });
    const task = { feedback: { "2.x": "Add a note." } };
    const [revised] = (await run(everywhere(write({ NOTE: "x" })), { git: engine(), task })).targets;
    expect(revised).toMatchObject({ status: "opened", commit: fork.tip(work) });
    expect(fork.git("diff", "--name-only", origin.tip("2.x"), work).split("\n")).toEqual([
      "NOTE",
      "PERSON",
      "src/max.sh",
    ]);
    expect(host.pullRequests).toMatchObject([{ repository: REPOSITORY, fork: FORK, head: work }]);
    fork.git("fsck", "--strict");

    host.edit(host.pullRequests[0], { state: "merged", headCommit: fork.tip(work) });
    const options = { host, git: engine() };
    const steps = JSON.parse(JSON.stringify(planSweep(await taskStatus(plan(task), options))));
    expect(await applySweep(steps, options)).toMatchObject([{ status: "deleted" }]);
    expect([origin.branches(), fork.branches()]).toEqual([["2.x"], ["2.x"]]);
  },
);

test("a branch or pull request of the same name in another place is never taken for ours", async () => {
  const { origin, fork, host, run } = forked();
  const theirs = origin.commit(work, { THEIRS: "x" }, { from: "2.x" });
  const draft = { repository: REPOSITORY, head: work, base: "2.x", headCommit: theirs, title: "Theirs", body: "" };
  await host.openPullRequest(draft);
  await host.openPullRequest({ ...draft, fork: "stranger/widgets" });
  const before = structuredClone(host.pullRequests);

  for (const agent of [fix, noAgent]) {
    const [target] = (await run(agent)).targets;
    expect(target).toMatchObject({ status: "opened", commit: fork.tip(work), pullRequest: { id: "3" } });
  }
  expect([host.pullRequests.slice(0, 2), origin.tip(work)]).toEqual([before, theirs]);
});

test("only a branch of the fork can be in the work branch's way", async () => {
  const { origin, fork, run } = forked();
  fork.git("branch", "everyline", "2.x");
  expect((await run(noAgent)).targets[0].error.message).toContain(`cannot be made in ${FORK}`);
  fork.git("branch", "-D", "everyline");
  origin.git("branch", "everyline", "2.x");
  expect(results(await run(fix))).toEqual({ "2.x": "opened" });
});

test("a host that knows no forks is refused before any work", async () => {
  const { host: knowing, run, plan } = forked();
  const host = { ...knowing, forks: undefined };
  const refusal = { code: "invalid-options", message: expect.stringContaining("Remove `fork`") };
  await expect(run(noAgent, { host })).rejects.toMatchObject(refusal);
  await expect(taskStatus(plan(), { host, git: engines.nativeGit() })).rejects.toMatchObject(refusal);
});

test("a work branch with a name of its own is found again, and swept only on the host's word", async () => {
  const { origin, host, run, plan, pull } = project({ "2.x": buggy }, { workBranch: "bot/{line}/{task}" });
  const name = "bot/2.x/fix-1";
  await run(fix);
  expect((await run(noAgent)).targets).toMatchObject([{ status: "opened", commit: origin.tip(name) }]);

  const options = { host, git: engines.nativeGit() };
  const sweep = (workBranch) =>
    applySweep(
      [{ repository: REPOSITORY, branch: "2.x", workBranch, action: "delete", tip: origin.tip(workBranch) }],
      options,
    );
  // A line that a person once merged into another.
  origin.git("branch", "1.x", "2.x");
  const theirs = {
    repository: REPOSITORY,
    head: "1.x",
    base: "2.x",
    headCommit: origin.tip("1.x"),
    title: "Up",
    body: "",
  };
  const ours = pull("2.x");
  host.edit(await host.openPullRequest(theirs), { state: "merged" });
  for (const branch of ["2.x", "1.x", name]) expect(await sweep(branch)).toMatchObject([{ status: "kept" }]);

  host.edit(ours, { state: "merged" });
  await applySweep(planSweep(await taskStatus(plan(), options)), options);
  expect(origin.branches()).toEqual(["1.x", "2.x"]);
});
