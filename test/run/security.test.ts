import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { commandAgent, localShell } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";
import { findSecrets } from "../../src/secrets/scan.ts";
import { buggy, everywhere, fix, fixIn, noAgent, project, results, TOKEN, workBranch, write } from "./fixture.ts";

const link = (name, target) => (path) => {
  mkdirSync(dirname(join(path, name)), { recursive: true });
  symlinkSync(target, join(path, name));
};

/** Gives each edit a line of its own, and checks how each ends. */
async function expectEach(cases, base = buggy, settings = {}) {
  const { run, events } = project(Object.fromEntries(Object.keys(cases).map((name) => [name, base])), settings);
  const agent = scriptedAgent({
    implement: ({ checkouts }) => checkouts.map(({ branch, path }) => cases[branch].slice(1).map((step) => step(path))),
  });
  const report = await run(agent, { repairRounds: 1 });
  expect(results(report)).toEqual(Object.fromEntries(Object.entries(cases).map(([name, [result]]) => [name, result])));
  return JSON.stringify([report, events, agent.turns]);
}

test("a new secret blocks wherever it hides, an old one does not, and neither is echoed", async () => {
  const oldToken = TOKEN.replace("Zx9", "Old");
  const aws = "wJalrXUtnFEMIK7MDENGbPxRfiCYzzzz".padEnd(40, "Q");
  const said = await expectEach(
    {
      binary: ["secret-found", write({ "blob.bin": `\0\0 ${TOKEN}\n` })],
      utf16: ["secret-found", write({ "notes.txt": Buffer.from(`\ufefftoken ${TOKEN}\r\n`, "utf16le") })],
      name: ["secret-found", write({ [`keys/${TOKEN}`]: "" })],
      beside: ["secret-found", write({ "fixture.txt": `${oldToken}\n${TOKEN}\n` })],
      rotated: ["secret-found", write({ "aws.env": `AWS_SECRET_ACCESS_KEY=${aws.replace(/Q$/, "R")}\n` })],
      edited: [
        "opened",
        write({ "fixture.txt": `# for tests\n${oldToken}\n`, "aws.env": `# x\nAWS_SECRET_ACCESS_KEY=${aws}\n` }),
      ],
      moved: ["opened", (path) => renameSync(join(path, "fixture.txt"), join(path, "moved.txt"))],
      copied: ["opened", write({ "copy.txt": `also ${oldToken}\n` })],
    },
    { ...buggy, "fixture.txt": `${oldToken}\n`, "aws.env": `AWS_SECRET_ACCESS_KEY=${aws}\n` },
  );
  expect(said).toContain("fixture.txt:2 holds a secret (GITHUB_TOKEN)");
  for (const secret of [TOKEN, oldToken, aws.slice(-20)]) expect(said).not.toContain(secret);
});

test("a secret in the task stops it before the agent, unless that text is withheld", async () => {
  const { run, origin } = project({ "2.x": buggy }, {}, { spec: `Use ${TOKEN} to test.` });
  const report = await run(noAgent);
  expect(results(report)).toEqual({ "2.x": "secret-found" });
  expect(JSON.stringify(report)).not.toContain(TOKEN);
  expect(origin.branches()).toEqual(["2.x"]);
  expect(results(await run(fix, { task: { confidential: true } }))).toEqual({ "2.x": "opened" });
});

test("a secret in output or in the agent's words is masked, and one that the host adds blocks the push", async () => {
  const verify = `echo ${TOKEN.slice(0, 10)}''${TOKEN.slice(10)}`;
  const { run, origin, pull } = project({ "2.x": buggy }, { checks: { setup: `: ${TOKEN}`, verify } });
  expect(results(await run(fix, { shape: { body: (body) => `${body} ${TOKEN}` } }))).toEqual({ "2.x": "secret-found" });
  expect(origin.branches()).toEqual(["2.x"]);

  const implement = (context) => fix(context) ?? { "2.x": `I used ${TOKEN}.` };
  const report = await run({ implement, review: () => ({ "2.x": { verdict: "approve", reason: TOKEN } }) });
  expect(pull("2.x").body).toContain("[secret]");
  expect(JSON.stringify([report, origin.git("log", workBranch("2.x"))])).not.toContain(TOKEN);
});

test("CI definitions are protected on every git host, unless the repository allows it", async () => {
  const blocked = (path) => ["protected-path", write({ [path]: "x" })];
  await expectEach({
    gitlab: blocked(".gitlab-ci.yml"),
    gitea: blocked(".gitea/workflows/ci.yaml"),
    action: blocked(".GitHub/actions/build/action.yml"),
    jenkins: blocked("ci/Jenkinsfile"),
    redirected: ["protected-path", link(".github", "src")],
    template: ["opened", write({ ".github/ISSUE_TEMPLATE.md": "x", "docs/workflows/ci.yml": "x" })],
  });
  await expectEach({ allowed: ["opened", write({ ".gitlab-ci.yml": "x" })] }, buggy, { allowCiChanges: true });
});

test("so is a file of any name that a CI definition includes", async () => {
  const edit = (result, path) => [result, write({ [path]: "x: 1" })];
  await expectEach(
    {
      direct: edit("protected-path", "build/main.yml"),
      nested: edit("protected-path", "build/deploy.yml"),
      wildcard: edit("protected-path", "jobs/a/new.yml"),
      azure: edit("protected-path", "steps.yml"),
      mentioned: edit("opened", "compose.yml"),
    },
    {
      ...buggy,
      ".gitlab-ci.yml": "include: [/build/main.yml, { local: 'jobs/**.yml' }]\na: { only: { changes: [compose.yml] } }",
      "build/main.yml": "include: [build/deploy.yml, build/main.yml]\nb: !reference [a]",
      "eng/azure-pipelines.yml": "steps:\n- template: ../steps.yml@self",
    },
  );
});

test("a symlink may not lead out of the tree, even through another", async () => {
  await expectEach(
    {
      absolute: ["unsafe-symlink", link("a", "/etc/hostname")],
      parent: ["unsafe-symlink", link("src/a", "../../other")],
      chained: ["unsafe-symlink", link("src/up", ".."), link("a", "src/up/..")],
      metadata: ["unsafe-symlink", link("a", ".git/config")],
      inside: ["opened", link("test/a", "../src/max.sh"), link("loop", "loop")],
    },
    { ...buggy, legacy: { mode: "120000", content: "/usr/share" } },
  );
});

test("a change past the size or number of files is refused", async () => {
  await expectEach(
    {
      large: ["change-too-large", write({ a: "x".repeat(101) })],
      many: ["change-too-large", write({ a: "", b: "", c: "" })],
      exact: ["opened", write({ a: "x".repeat(100), b: "" })],
    },
    buggy,
    { maxFileBytes: 100, maxChangedFiles: 2 },
  );
});

test("a change that fails security has none of its code run", async () => {
  const { run, events } = project({ "2.x": buggy }, { checks: { verify: "true" } });
  await run(everywhere(fixIn, link("a", "/")));
  const afterAgent = events.slice(events.findIndex(({ type }) => type === "turn-started"));
  expect(afterAgent.filter(({ type }) => type === "command-started")).toEqual([]);
});

test("the git host's own credential blocks, though no scanner knows its form", async () => {
  const { run, host, origin } = project({ "2.x": buggy });
  const password = "0f".repeat(20);
  const remote = async () => ({ url: origin.path, credentials: { username: "bot", password } });
  const report = await run(everywhere(write({ "debug.log": `\nTOKEN=${password}` })), { host: { ...host, remote } });
  expect(report.targets[0].error).toMatchObject({
    code: "secret-found",
    message: expect.stringContaining("debug.log:2"),
  });
  expect(JSON.stringify(report)).not.toContain(password);
});

test("a secret is found once, on its line, wherever it lies in a long text", async () => {
  for (const offset of [31_000, 31_980, 31_999, 32_000, 32_400, 63_990, 76_000]) {
    const text = `${"a\n".repeat(offset / 2).padEnd(offset)}${TOKEN}\n${"b\n".repeat(20_000)}`;
    expect(await findSecrets(text)).toEqual([{ kind: "GITHUB_TOKEN", line: Math.floor(offset / 2) + 1, value: TOKEN }]);
  }
});

test("so does the agent's own key, or one that the shell has, but not a value that only looks random", async () => {
  const env = { MODEL_API_KEY: "k3y-of-no-known-form", BUILD: "0f".repeat(20) };
  const agent = commandAgent({
    sandbox: false,
    command: "sh",
    args: ["-c", 'for d in */; do echo "$MODEL_API_KEY" > "$d/.env"; done'],
    env,
  });
  const { run } = project({ "2.x": buggy });
  expect(results(await run(agent))).toEqual({ "2.x": "secret-found" });
  const shell = localShell({ sandbox: false, env });
  expect(results(await run(everywhere(write({ a: env.MODEL_API_KEY })), { shell }))).toEqual({ "2.x": "secret-found" });
  expect(results(await run(everywhere(write({ a: env.BUILD })), { shell }))).toEqual({ "2.x": "opened" });
});

test.each([
  ["DB_PASSWORD", "hunter2hunter"],
  ["MODEL_ACCESS", "a1b2c3d4e5f6g7h8i9j0k1"],
])("what is masked is never pushed: the shell's %s", async (name, value) => {
  const { run, origin } = project({ "2.x": buggy });
  const shell = localShell({ sandbox: false, env: { [name]: value } });
  const report = await run(everywhere(write({ "db.conf": `password=${value}\n` })), { shell, repairRounds: 0 });
  expect([results(report), origin.branches()]).toEqual([{ "2.x": "secret-found" }, ["2.x"]]);
  expect(JSON.stringify(report)).not.toContain(value);
});

test("a credential in the specification is hidden, even where the pull request's markup would split it", async () => {
  const { run, pull } = project({ "2.x": buggy }, {}, { spec: "Sign in with open#1sesame, then try max." });
  await run(fix, { shell: localShell({ sandbox: false, env: { DB_PASSWORD: "open#1sesame" } }) });
  expect(pull("2.x").body).toContain("Sign in with [secret], then");
});

test("a password that is part of the task's id does not make a run disown its commit", async () => {
  const { run, origin } = project({ "2.x": buggy }, {}, { id: "gadget-fix" });
  await run(fix, { shell: localShell({ sandbox: false, env: { DB_PASSWORD: "gadget" } }) });
  expect(origin.git("log", "-1", "--format=%B", "everyline/gadget-fix/2.x")).toContain("Everyline-Task: gadget-fix");
});
