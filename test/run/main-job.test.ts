import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  applySweep,
  createTask,
  EverylineError,
  executePlan,
  planRun,
  renderReport,
  reportSchema,
  taskStatus,
} from "everyline";
import { commandAgent, localShell, nativeGit } from "everyline/node";
import { memoryHost, scriptedAgent } from "everyline/testing";
import { expect, onTestFinished, test } from "vitest";
import { startGitServer } from "../support/git-server.ts";
import { git, tempDir, tempRepository } from "../support/repository.ts";
import {
  buggy,
  everywhere,
  fix,
  fixIn,
  healthy,
  noAgent,
  old,
  pathOf,
  project,
  REPOSITORY,
  results,
  VERIFY,
  workBranch,
  write,
} from "./fixture.ts";

test("one session fixes each line in its own way and leaves a healthy line alone", async () => {
  const { origin, run, pull, changed, events } = project({ "1.x": old, "2.x": buggy, "3.x": healthy });
  const dir = tempDir();
  const agent = scriptedAgent({
    implement(context) {
      fix(context);
      return { "3.x": "It already compares the right way." };
    },
  });
  const report = await run(agent, { dir });

  expect(results(report)).toEqual({ "1.x": "opened", "2.x": "opened", "3.x": "unchanged" });
  expect(report.targets[2].reason).toBe("It already compares the right way.");
  expect(agent.turns.map(({ kind }) => kind)).toEqual(["implement", "review"]);
  expect([changed("1.x"), changed("2.x")]).toEqual([["lib/max.sh"], ["src/max.sh"]]);
  expect(origin.branches()).toEqual(["1.x", "2.x", "3.x", workBranch("1.x"), workBranch("2.x")]);
  expect(origin.git("rev-parse", `${workBranch("1.x")}^`)).toBe(origin.tip("1.x"));
  expect(report.targets[0]).toMatchObject({ commit: origin.tip(workBranch("1.x")), pullRequest: pull("1.x") });
  expect(reportSchema.parse(JSON.parse(JSON.stringify(report)))).toStrictEqual(report);
  expect(readdirSync(dir)).toEqual([]);
  expect(events.filter(({ branch }) => branch === "1.x").map(({ type }) => type)).toEqual([
    "checked-out",
    ...Array(5).fill("gate-finished"),
    "pushed",
    "target-finished",
  ]);
});

test("the agent can read across lines and references, and nothing is published from a reference", async () => {
  const { origin, run } = project({ main: healthy, "1.x": old, "2.x": buggy }, { maintainedBranches: ["1.x", "2.x"] });
  const commit = origin.tip("main");
  const references = ["main", commit].map((ref) => ({ repository: REPOSITORY, ref }));
  const seen = [];
  const report = await run(
    (context) => {
      const here = pathOf(context, "1.x");
      seen.push(git(here, "show", "main:src/max.sh"), git(here, "show", `${commit}:src/max.sh`));
      seen.push(git(here, "diff", "--name-only", "--no-renames", "1.x", "2.x"));
      const folders = readdirSync(context.cwd).filter((name) => !context.checkouts.some((c) => c.directory === name));
      for (const folder of folders) {
        seen.push(readFileSync(join(context.cwd, folder, "src/max.sh"), "utf8").trimEnd());
        write({ "stray.txt": "x" })(join(context.cwd, folder));
      }
      fix(context);
    },
    { task: { references } },
  );
  const fixed = healthy["src/max.sh"].trimEnd();
  expect(seen).toEqual([fixed, fixed, "lib/max.sh\nmain.sh\nsrc/max.sh", fixed, fixed]);
  expect(results(report)).toEqual({ "1.x": "opened", "2.x": "opened" });
  expect(origin.branches()).toEqual(["1.x", "2.x", workBranch("1.x"), workBranch("2.x"), "main"]);
});

test("targets span repositories, and neither's pull request tells of the other", async () => {
  const origins = { "acme/widgets": tempRepository({ main: buggy }), "secret/widgets": tempRepository({ main: old }) };
  const repositories = Object.keys(origins).map((id) => ({ id, defaultBranch: "main" }));
  const host = memoryHost({ remotes: Object.fromEntries(Object.entries(origins).map(([id, { path }]) => [id, path])) });
  const targets = repositories.map(({ id }) => ({ repository: id, branch: "main" }));
  const task = createTask({ id: "fix-1", title: "Fix max", spec: "Fix it.", targets }, repositories);
  const implement = (context) => {
    fix(context);
    return "I fixed both, and secret/widgets was harder.";
  };
  const options = { host, agent: scriptedAgent({ implement }), git: nativeGit({ dir: tempDir() }) };
  const report = await executePlan(planRun(task, repositories), options);
  expect(report.targets.map(({ status }) => status)).toEqual(["opened", "opened"]);
  expect(host.pullRequests[0].body).not.toContain("secret/widgets");
});

test("one line's failure hides no other, and only its folder is kept, with git working in it", async () => {
  const { origin, run } = project(
    { "1.x": old, "2.x": buggy },
    { branchChecks: { "1.x": { verify: "grep -q -- -lt lib/max.sh" } } },
  );
  const report = await run(fix);
  expect(results(report)).toEqual({ "1.x": "verify-failed", "2.x": "opened" });
  const { keptAt } = report.targets[0];
  expect(git(keptAt, "status", "--short")).toBe(" M lib/max.sh");
  expect(git(keptAt, "log", "-1", "--format=%s")).toBe("Start 1.x");
  expect(readdirSync(dirname(keptAt))).toHaveLength(1);
  expect(origin.branches()).not.toContain(workBranch("1.x"));
});

test("a line whose setup fails is kept from the agent", async () => {
  const { run } = project(
    { "1.x": old, "2.x": buggy },
    { branchChecks: { "1.x": { setup: "echo no network; exit 3" } } },
  );
  const report = await run((context) => {
    expect(context.checkouts.map(({ branch }) => branch)).toEqual(["2.x"]);
    fix(context);
  });
  expect(results(report)).toEqual({ "1.x": "setup-failed", "2.x": "opened" });
  expect(report.targets[0].error.message).toContain("no network");
  expect(existsSync(report.targets[0].keptAt)).toBe(true);
});

test("commands run one line at a time unless the host asks for more", async () => {
  const mostAtOnce = async (concurrency) => {
    let running = 0;
    let most = 0;
    const overlap = {};
    overlap.promise = new Promise((resolve) => Object.assign(overlap, { resolve }));
    const shell = {
      async run(command, options) {
        most = Math.max(most, ++running);
        if (running === 2) overlap.resolve();
        if (concurrency) await overlap.promise;
        return localShell({ sandbox: false })
          .run(command, options)
          .finally(() => running--);
      },
    };
    await project({ "1.x": old, "2.x": buggy }, { checks: { setup: "sleep 0.05", verify: VERIFY } }).run(fix, {
      shell,
      concurrency,
    });
    return most;
  };
  expect([await mostAtOnce(undefined), await mostAtOnce(2)]).toEqual([1, 2]);
});

test("the commit has the host's author, a sign-off and the task's trailers", async () => {
  const { origin, run } = project({ "2.x": buggy });
  await run(fix, { author: { name: "Backport Bot", email: "bot@example.invalid" }, signOff: true });
  const show = (format) => origin.git("log", "-1", `--format=${format}`, workBranch("2.x"));
  expect(show("%an <%ae>|%s")).toBe("Backport Bot <bot@example.invalid>|Make max pick the larger");
  expect(show("%(trailers)").split("\n")).toEqual([
    "Everyline-Task: fix-1",
    "Everyline-Line: 2.x",
    expect.stringMatching(/^Everyline-Spec: [0-9a-f]{16}$/),
    `Everyline-Reviewed-Tree: ${show("%T")}`,
    "Signed-off-by: Backport Bot <bot@example.invalid>",
  ]);
});

test("the agent's activity and cost are passed on, and a listener's error costs nothing", async () => {
  const inner = scriptedAgent({ implement: fix });
  const agent = {
    start(workspace) {
      workspace.onActivity({ type: "tool", title: "edit \u001b[31mmax.sh" });
      for (const amount of [0.25, 0.75]) workspace.onActivity({ type: "cost", amount, currency: "USD" });
      return inner.start(workspace);
    },
  };
  const activity = [];
  const onEvent = async (event) => {
    if (event.activity) activity.push(event.activity);
    throw new Error("a bug in the listener");
  };
  const report = await project({ "2.x": buggy }).run(agent, { onEvent, reviewer: agent });
  expect(activity[0]).toEqual({ type: "tool", title: "edit max.sh" });
  expect(report).toMatchObject({ cost: { amount: 1.5, currency: "USD" }, targets: [{ status: "opened" }] });
});

test("one error names every missing branch before the agent starts", async () => {
  const { run } = project({ "2.x": buggy, "old/7.x": buggy }, { maintainedBranches: ["2.x", "7.x", "8.x"] });
  const dir = tempDir();
  const error = await run(noAgent, { dir, task: { references: [{ repository: REPOSITORY, ref: "trunk" }] } }).catch(
    (e) => e,
  );
  expect(error).toBeInstanceOf(EverylineError);
  expect(error).toMatchObject({
    code: "branch-missing",
    retryable: false,
    message: expect.stringMatching(/7\.x.*8\.x.*trunk/),
  });
  expect(error.issues.map(({ path }) => path.join("."))).toEqual([
    "targets.1.branch",
    "targets.2.branch",
    "references.0.ref",
  ]);
  expect(readdirSync(dir)).toEqual([]);
});

test("an empty repository, a missing program, a missing shell and bad options each have their own error", async () => {
  const { run } = project({ "2.x": buggy });
  const empty = memoryHost({ remotes: { [REPOSITORY]: tempRepository({}).path } });
  await expect(run(noAgent, { host: empty })).rejects.toMatchObject({ code: "repository-empty" });
  await expect(run(commandAgent({ sandbox: false, command: "no-such-agent" }))).rejects.toMatchObject({
    code: "agent-missing",
  });
  await expect(run(noAgent, { shell: undefined, task: { reproduce: "true" } })).rejects.toMatchObject({
    code: "shell-missing",
  });
  const error = await run(noAgent, { concurrency: 0, author: { name: "a\nb", email: "a@b" }, git: undefined }).catch(
    (e) => e,
  );
  expect(error.code).toBe("invalid-options");
  expect(error.issues.map(({ path }) => path.join("."))).toEqual(["git", "concurrency", "author.name"]);
  await expect(run(noAgent, { signoff: true })).rejects.toThrow("Did you mean signOff?");
});

test("a host that can tell that a push would fail stops the run before the agent", async () => {
  const { run, host } = project({ "2.x": buggy });
  const checkAccess = () => Promise.reject(new EverylineError("repository-archived", "It is archived."));
  await expect(run(noAgent, { host: { ...host, checkAccess } })).rejects.toMatchObject({ code: "repository-archived" });
});

test("credentials are fresh at push time, and reach no command, file, prompt, event, error or report", async () => {
  const { origin, run, host, events } = project(
    { "1.x": old, "2.x": buggy },
    { checks: { verify: "env; cat .git/config" } },
  );
  let password = "first-p@ssword";
  const server = await startGitServer(dirname(origin.path), { password: () => password });
  onTestFinished(server.close);
  const withToken = (token) => ({
    ...host,
    remote: async () => ({ url: `${server.url.replace("//", `//bot:${encodeURIComponent(token())}@`)}/origin.git` }),
    openPullRequest: (draft) =>
      draft.base === "1.x" ? Promise.reject(new Error(`401 for ${password}`)) : host.openPullRequest(draft),
  });

  const refused = await run(noAgent, { host: withToken(() => "wrong-p@ssword") }).catch((e) => e);
  expect(refused.code).toBe("bad-credentials");
  const dir = tempDir();
  const agent = scriptedAgent({
    implement(context) {
      password = "second-p@ssword";
      fix(context);
    },
  });
  const report = await run(agent, { dir, host: withToken(() => password) });
  expect(results(report)).toEqual({ "1.x": "host-failed", "2.x": "opened" });
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const onDisk = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
  expect(onDisk.length).toBeGreaterThan(0);
  expect(JSON.stringify([refused.stack, report, events, agent.turns, onDisk])).not.toMatch(/(@|%40)ssword/);
});

test("cancelling before the agent throws, and afterwards keeps its work and pushes nothing", async () => {
  const { origin, run } = project({ "2.x": buggy });
  await expect(run(noAgent, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });

  const controller = new AbortController();
  let agentSignal: AbortSignal;
  const hang = (context) => {
    agentSignal = context.signal;
    everywhere(fixIn)(context);
    controller.abort();
    return new Promise(() => {});
  };
  const [target] = (await run(hang, { signal: controller.signal })).targets;
  expect(target.error).toMatchObject({ code: "cancelled", retryable: true });
  expect(agentSignal.aborted).toBe(true);
  expect(git(target.keptAt, "status", "--short")).toBe(" M src/max.sh");
  expect(origin.branches()).toEqual(["2.x"]);
});

test("a plan from a newer version, or one that was tampered with, is refused", async () => {
  const { plan, host } = project({ "2.x": buggy });
  const execute = (changes) =>
    executePlan({ ...plan(), ...changes }, { host, agent: noAgent, git: nativeGit({ dir: tempDir() }) });
  await expect(execute({ formatVersion: 2 })).rejects.toMatchObject({ code: "unsupported-format" });
  await expect(execute({ requires: ["time-travel"] })).rejects.toMatchObject({ code: "unsupported-capability" });
  await expect(execute({ targets: [{ ...plan().targets[0], workBranch: "2.x" }] })).rejects.toMatchObject({
    code: "invalid-plan",
  });
});

test("cancelling ends a run whose host hangs, and the report still has what was opened", async () => {
  const { run, host } = project({ "1.x": old, "2.x": buggy });
  const controller = new AbortController();
  const openPullRequest = (draft) =>
    draft.base === "1.x" ? host.openPullRequest(draft) : new Promise(() => controller.abort());
  const report = await run(fix, { host: { ...host, openPullRequest }, signal: controller.signal });
  expect(results(report)).toEqual({ "1.x": "opened", "2.x": "cancelled" });
});

test("a shell that is down is no verdict on the code, and costs no agent turn", async () => {
  const agent = scriptedAgent({ implement: fix });
  const shell = { run: () => Promise.reject(new Error("The container engine is down.")) };
  const [target] = (await project({ "2.x": buggy }, { checks: { verify: VERIFY } }).run(agent, { shell })).targets;
  expect([target.error, agent.turns.length]).toEqual([
    expect.objectContaining({ code: "shell-failed", retryable: true }),
    0,
  ]);
});

test("a percent sign in the password of a remote's URL is taken as it stands, as git takes it", async () => {
  const { origin, run, host } = project({ "2.x": buggy });
  const server = await startGitServer(dirname(origin.path), { password: () => "100%sure" });
  onTestFinished(server.close);
  const remote = async () => ({ url: `${server.url.replace("//", "//bot:100%sure@")}/origin.git` });
  expect(results(await run(fix, { host: { ...host, remote } }))).toEqual({ "2.x": "opened" });
});

test("a key that a function does not know is refused before anything is pushed", async () => {
  const { run, plan, host, origin } = project({ "2.x": buggy });
  const connection = { host, git: nativeGit({ dir: tempDir() }), dryrun: true };
  const calls = [
    () => run(fix, { dryrun: true }),
    () => run(fix, { shape: { dryrun: String } }),
    () => taskStatus(plan(), connection),
    () => applySweep([], connection),
    async () => renderReport({ task: {}, targets: [] }, { dryrun: true }),
  ];
  for (const call of calls) {
    await expect(call()).rejects.toMatchObject({ code: "invalid-options", message: expect.stringContaining("dryrun") });
  }
  expect(origin.branches()).toEqual(["2.x"]);
});
