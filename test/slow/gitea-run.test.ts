import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { applySweep, createTask, executePlan, planRun, planSweep, taskStatus } from "everyline";
import { gitea } from "everyline/gitea";
import { localShell, nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { prepareCase } from "../../examples/demo/cases.ts";
import { startGitea, until } from "../support/gitea.ts";
import { debianProgram } from "../support/install.ts";
import { git as runGit, tempDir, tempRepository, writeFiles } from "../support/repository.ts";

const server = await startGitea();
afterAll(() => server.stop());
const host = gitea({ token: server.token, baseUrl: server.url });

async function scene(name: string, origin: string) {
  const repository = await server.createRepository(name, origin);
  return {
    repository,
    ports: { host, git: nativeGit({ dir: tempDir() }) },
    api: (method: string, path: string, body?: object) => server.api(method, `repos/${repository}/${path}`, body),
    branches: () => runGit(origin, "ls-remote", "--heads", server.gitUrl(repository)).match(/(?<=refs\/heads\/).+/g),
  };
}

async function smallScene(name: string, input: object) {
  const made = await scene(name, tempRepository({ "2.x": { "a.txt": "2" }, "1.x": { "a.txt": "1" } }).path);
  const settings = [{ id: made.repository, defaultBranch: "2.x", maintainedBranches: ["1.x", "2.x"] }];
  const base = { id: "fix-1", title: "A fix", spec: "Fix it.", repository: made.repository };
  return { ...made, plan: planRun(createTask({ ...base, ...input }, settings), settings) };
}

function addFile({ checkouts }) {
  for (const { path } of checkouts) writeFiles(path, { "fix.txt": "fixed\n" });
}

const statuses = (report) => report.targets.map(({ status, error }) => error?.code ?? status);

/** The pull request's page, signed in. */
async function visit(url: string) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
  const browser = await chromium.launch({ executablePath: debianProgram("chromium"), args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 2000 } });
  page.setDefaultTimeout(120_000);
  await page.request.post(`${server.url}/user/login`, { form: { user_name: server.user, password: server.password } });
  await page.goto(url);
  return { page, body: page.locator(".timeline-item.first .render-content") };
}

/** PICTURE=docs/pull-request.png renews the README's picture. It takes a font with emoji. */
async function photograph(page, path: string) {
  await page.addStyleTag({ content: ".issue-content-right { display: none } .issue-content-left { flex: 1 }" });
  const top = await page.locator("#issue-title-display").boundingBox();
  const end = await page.locator(".timeline-item.first .comment-body").boundingBox();
  const [x, y] = [top.x - 16, top.y - 12];
  await page.screenshot({ path, clip: { x, y, width: top.width + 32, height: end.y + end.height + 2 - y } });
}

test("a real bug goes from task to pull requests, a repeat, a revision, a squash and a sweep", async () => {
  const bug = await prepareCase("ws", tempDir(), "acme/ws");
  const { repository, ports, api, branches } = await scene("ws", bug.origin);
  const lines = ["release/1.x", "release/7.x", "release/8.x"];
  const task = createTask({ ...bug.task, targets: lines.map((branch) => ({ repository, branch })) }, [bug.settings]);
  const plan = planRun(task, [bug.settings]);
  const run = (agent, what = plan) =>
    executePlan(what, { ...ports, agent, shell: localShell({ sandbox: false, env: bug.env }) });

  const unaffected = "This line already checks for the header.";
  const account = "The server and the client now check that the `Upgrade` header is there before they lowercase it.";
  const implement = async (context) => {
    await bug.implement(context);
    return { [lines[0]]: unaffected, [lines[1]]: account, [lines[2]]: account };
  };
  const reason = "Both reads of the header are guarded, and nothing else changes.";
  const review = () => Object.fromEntries(lines.map((line) => [line, { verdict: "approve", reason }]));
  const first = await run(scriptedAgent({ implement, review }));
  expect(first.targets).toMatchObject(["unchanged", "opened", "opened"].map((status) => ({ status, proven: true })));
  const [, seven, eight] = first.targets;

  const { page, body } = await visit(seven.pullRequest.url);
  expect(await body.innerText()).toMatch(/^Proven on release\/7\.x/);
  expect(await body.innerText()).not.toContain("everyline:");
  expect(await body.locator(`a[href="${eight.pullRequest.url}"]`).count()).toBe(1);
  if (process.env.PICTURE) await photograph(page, process.env.PICTURE);

  const idle = scriptedAgent({ implement: () => ({ [lines[0]]: unaffected }) });
  const repeat = await run(idle);
  expect(repeat.targets.slice(1)).toMatchObject(
    [seven, eight].map(({ commit, pullRequest }) => ({ commit, pullRequest })),
  );
  expect(await api("GET", "pulls?state=all")).toHaveLength(2);

  await api("PATCH", `pulls/${seven.pullRequest.id}`, { body: `A person's note.\r\n\r\n${seven.pullRequest.body}` });
  const feedback = [{ repository, branch: lines[1], text: "Say why in a comment." }];
  const comment = async ({ checkouts }) => {
    const { path } = checkouts.find(({ branch }) => branch === lines[1]);
    await appendFile(join(path, "lib/websocket.js"), "// Node can drop the Upgrade header.\n");
  };
  const revisedPlan = planRun(task, [bug.settings], { feedback });
  const [, revised, untouched] = (await run(scriptedAgent({ implement: comment }), revisedPlan)).targets;
  expect(untouched.commit).toBe(eight.commit);
  expect(await api("GET", `git/commits/${revised.commit}`)).toMatchObject({ parents: [{ sha: seven.commit }] });
  expect((await api("GET", `pulls/${seven.pullRequest.id}`)).body).toMatch(
    new RegExp(`^A person's note.*${revised.commit}`, "s"),
  );

  await host.mergePullRequest(revised.pullRequest, { headCommit: revised.commit, method: "squash" });
  const swept = await applySweep(planSweep(await taskStatus(revisedPlan, ports)), ports);
  expect(swept.map(({ status }) => status)).toEqual(["deleted", "kept"]);
  expect(branches().filter((name) => name.startsWith("everyline/"))).toEqual([eight.pullRequest.head]);
  const last = await run(idle, revisedPlan);
  expect(statuses(last)).toEqual(["unchanged", "merged", "opened"]);
  expect(last.targets[1].pullRequest.headCommit).toBe(revised.commit);
});

test("starts a new line, and opens a draft into it with a warning for a missing label", async () => {
  const { plan, ports, api } = await smallScene("new-line", {
    targets: [{ repository: "acme/new-line", branch: "3.x", newLine: true }],
    pullRequest: { draft: true, labels: ["absent"] },
  });
  const report = await executePlan(plan, { ...ports, agent: scriptedAgent({ implement: addFile }) });
  expect(report.targets).toMatchObject([
    { status: "opened", createdFrom: "2.x", warnings: [expect.stringContaining("absent")] },
  ]);
  expect(await api("GET", "pulls")).toMatchObject([{ base: { ref: "3.x" }, draft: true, title: "WIP: [3.x] A fix" }]);
});

test("a protected line takes a pull request, and a protected work branch fails only its own line", async () => {
  const { plan, ports, api } = await smallScene("protected", { targets: "maintained" });
  for (const rule_name of ["2.x", plan.targets[0].workBranch]) await api("POST", "branch_protections", { rule_name });
  const report = await executePlan(plan, { ...ports, agent: scriptedAgent({ implement: addFile }) });
  expect(statuses(report)).toEqual(["push-rejected", "opened"]);
  expect(report.targets[0].error).toMatchObject({
    retryable: false,
    message: expect.stringMatching(/protected branch/),
  });
});

test("a token that cannot push stops the run before the agent starts", async () => {
  const { plan, ports } = await smallScene("read-only", {});
  const reader = gitea({ token: await server.createToken(server.user, ["read:repository"]), baseUrl: server.url });
  const agent = scriptedAgent({ implement: addFile });
  await expect(executePlan(plan, { ...ports, host: reader, agent })).rejects.toMatchObject({
    code: "permission-denied",
  });
  expect(agent.turns).toEqual([]);
});

test("text from the task and the agent closes no issue and mentions nobody, even once merged", async () => {
  const bait = `Fixes #1, closes acme/bait#1, resolves ${server.url}/acme/bait/issues/1 for @bystander`;
  const spec = `${bait}\n\`\`\`\n${bait}\n</details><img src=x>\n\n${bait}`;
  const { plan, ports, api } = await smallScene("bait", { title: bait, spec, targets: "maintained" });
  const bystander = `token ${await server.createUser("bystander")}`;
  await api("PUT", "collaborators/bystander", { permission: "read" });
  for (const title of ["Baited", "Control"]) await api("POST", "issues", { title });
  const notified = async () =>
    (await server.api("GET", "notifications?all=true", undefined, bystander)).map(({ subject }) => subject.title);

  const implement = (context) => {
    addFile(context);
    return { "1.x": spec, "2.x": spec };
  };
  const review = () => ({ "2.x": { verdict: "approve", reason: spec } });
  const { targets } = await executePlan(plan, { ...ports, agent: scriptedAgent({ implement, review }) });
  expect(statuses({ targets })).toEqual(["opened", "opened"]);

  const { page, body } = await visit(targets[1].pullRequest.url);
  expect((await body.innerText()).replaceAll("\u200b", "")).toContain(bait);
  const links = await body
    .or(page.locator("h1"))
    .locator("a")
    .evaluateAll((all) => all.map(({ href }) => href));
  expect(links.filter((href) => href.startsWith(server.url) && !/#|\/commit\//.test(href))).toEqual([
    targets[0].pullRequest.url,
  ]);
  expect(await body.locator("img").count()).toBe(0);
  await host.mergePullRequest(targets[0].pullRequest, { headCommit: targets[0].commit, method: "squash" });
  await host.mergePullRequest(targets[1].pullRequest, { headCommit: targets[1].commit });

  // The same words, sent raw, do both. Gitea's queues have then got past ours.
  const file = { content: btoa("control"), branch: "2.x", new_branch: "control", message: "Control" };
  const headCommit = (await api("POST", "contents/control.txt", file)).commit.sha;
  const raw = { repository: "acme/bait", head: "control", base: "2.x", headCommit, title: "Raw" };
  await host.mergePullRequest(await host.openPullRequest({ ...raw, body: "Fixes #2 for @bystander" }), { headCommit });
  await until("the control is closed", async () => (await api("GET", "issues/2")).state === "closed");
  await until("the control is noticed", async () => (await notified()).includes("Raw"));

  expect(await api("GET", "issues/1")).toMatchObject({ state: "open" });
  expect((await api("GET", "issues/1/timeline")) ?? []).toEqual([]);
  expect(await notified()).toEqual(["Raw"]);
});
