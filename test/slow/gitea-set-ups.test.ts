import { applySweep, createTask, executePlan, planRun, planSweep, taskStatus } from "everyline";
import { gitea } from "everyline/gitea";
import { nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { afterAll, expect, test } from "vitest";
import { everywhere, noAgent, write } from "../run/fixture.ts";
import { creatingTogether } from "../run/together.ts";
import { startGitea, until } from "../support/gitea.ts";
import { tempDir, tempRepository } from "../support/repository.ts";

const server = await startGitea();
afterAll(() => server.stop());
const host = gitea({ token: server.token, baseUrl: server.url });
const agent = scriptedAgent({ implement: everywhere(write({ "fix.txt": "fixed\n" })) });
const git = () => nativeGit({ dir: tempDir(), history: 2 });

async function scene(name: string) {
  const origin = tempRepository({ main: { "a.txt": "2" }, "1-stable": { "a.txt": "1" } });
  const repository = await server.createRepository(name, origin.path);
  function plan(id: string, more = {}) {
    const settings = [{ id: repository, defaultBranch: "main", ...more }];
    const input = { id, title: "A fix", spec: "Fix it.", repository, targets: [{ branch: "1-stable" }] };
    return planRun(createTask(input, settings), settings);
  }
  const api = (method: string, path: string, body?: object) => server.api(method, `repos/${repository}/${path}`, body);
  return { repository, plan, api };
}

test("simultaneous runs leave one open pull request, and a changed base brings no second one", async () => {
  const { repository, plan, api } = await scene("twins");
  let all = [];
  let planned: ReturnType<typeof plan>;
  // Whether Gitea accepts a second create is up to its timing.
  for (let tried = 0; all.length < 2; tried++) {
    expect(tried, "Gitea never accepted two creates").toBeLessThan(10);
    planned = plan(`fix-${tried}`);
    const racing = creatingTogether(host, 3);
    const reports = await Promise.all([1, 2, 3].map(() => executePlan(planned, { host: racing, git: git(), agent })));
    reports.push(await executePlan(planned, { host, git: git(), agent: noAgent }));
    all = await host.listPullRequests({ repository, head: planned.targets[0].workBranch });
    expect(all.filter(({ state }) => state === "open")).toEqual([all[0]]);
    for (const { targets } of reports)
      expect(targets).toMatchObject([{ status: "opened", pullRequest: { id: all[0].id } }]);
  }

  await api("PATCH", `pulls/${all[0].id}`, { base: "main" });
  const { targets } = await executePlan(planned, { host, git: git(), agent: noAgent });
  expect(targets).toMatchObject([{ error: { code: "base-changed" }, pullRequest: { id: all[0].id } }]);
  expect(await host.listPullRequests({ repository, head: all[0].head })).toHaveLength(all.length);
});

test("a bot that may only read works through a fork that is behind, as itself", async () => {
  const { repository, plan, api } = await scene("forked");
  const { token } = await server.addCollaborator(repository, "reader", "read");
  const fork = await server.fork(repository, token);
  const add = (path: string) => api("POST", `contents/${path}`, { branch: "1-stable", content: btoa(path) });
  for (const path of ["b", "c", "d", "e"]) await add(path);
  const ports = () => ({ host: gitea({ token, baseUrl: server.url }), git: git() });
  await expect(executePlan(plan("fix"), { ...ports(), agent: noAgent })).rejects.toMatchObject({
    code: "permission-denied",
  });

  const planned = plan("fix", { fork, workBranch: "bot/{line}/{task}" });
  const [target] = (await executePlan(planned, { ...ports(), agent })).targets;
  expect(target).toMatchObject({ status: "opened", pullRequest: { fork, head: "bot/1-stable/fix" } });
  expect((await server.api("GET", `repos/${fork}/git/commits/${target.commit}`)).committer.login).toBe("reader");

  await api("POST", `statuses/${target.commit}`, { context: "lint", state: "failure" });
  await add("fix.txt");
  const [status] = await until("the conflict shows", async () => {
    const statuses = await taskStatus(planned, ports());
    return statuses[0].conflicts && statuses;
  });
  expect(status.checks).toMatchObject([{ name: "lint", state: "failed" }]);

  await api("DELETE", "contents/fix.txt", {
    branch: "1-stable",
    sha: (await api("GET", "contents/fix.txt?ref=1-stable")).sha,
  });
  const merge = () => api("POST", `pulls/${target.pullRequest.id}/merge`, { Do: "squash" }).then(() => true);
  await until("it is merged", () => merge().catch(() => false));
  expect(await applySweep(planSweep(await taskStatus(planned, ports())), ports())).toMatchObject([
    { status: "deleted" },
  ]);
});

test("a line that demands signatures and a protected work branch are refused before the agent", async () => {
  const { repository, plan } = await scene("ruled");
  await server.protect(repository, "*-stable", { require_signed_commits: true });
  await server.protect(repository, "everyline/**");
  await expect(executePlan(plan("fix"), { host, git: git(), agent: noAgent })).rejects.toMatchObject({
    code: "branch-rule",
    message: expect.stringMatching(
      /is a protected branch, by everyline\/\*\*.*`workBranch`.*\n.* 1-stable takes only signed.*`sign`/,
    ),
  });
});
