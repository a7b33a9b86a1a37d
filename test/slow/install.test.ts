import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { tempDir, tempRepository, writeFiles } from "../support/repository.ts";

const root = join(import.meta.dirname, "../..");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const PROGRAM = `
import { writeFileSync } from "node:fs";
import { createTask, executePlan, planRun } from "everyline";
import { acpAgent, localHost, localShell, nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";

const [origin, acpProgram, ...entries] = process.argv.slice(2);
for (const entry of entries) if (!Object.keys(await import(entry)).length) throw new Error(entry + " exports nothing");

// The protocol's SDK is loaded only now, so importing the entry does not show that it was installed.
const workspace = { cwd: ".", checkouts: [], readOnly: [], signal: new AbortController().signal };
await (await acpAgent({ sandbox: false, command: process.execPath, args: [acpProgram] }).start(workspace)).close();

const settings = [{ id: "acme/widgets", defaultBranch: "2.x", maintainedBranches: ["1.x", "2.x"] }];
const task = { id: "fix", title: "Fix", spec: "Say fixed.", repository: "acme/widgets", targets: "maintained" };
const report = await executePlan(planRun(createTask({ ...task, reproduce: "grep fixed a.txt" }, settings), settings), {
  host: localHost({ dir: "pulls", remotes: { "acme/widgets": origin } }),
  agent: scriptedAgent({ implement: ({ checkouts }) => checkouts.map(({ path }) => writeFileSync(path + "/a.txt", "fixed")) }),
  git: nativeGit({ dir: "work" }),
  shell: localShell({ sandbox: false }),
});
console.log(report.targets.map(({ status, error }) => error?.message ?? status).join());
`;

// Other tests are using dist/, and some versions of npm build in spite of --ignore-scripts. So both work on a copy.
const sources = {
  async "npm pack"() {
    const cwd = tempDir();
    for (const name of ["package.json", ...manifest.files])
      cpSync(join(root, name), join(cwd, name), { recursive: true });
    for (const name of ["node_modules", "src", "tsconfig.json", "tsup.config.ts"])
      symlinkSync(join(root, name), join(cwd, name));
    await execa("npm", ["pack", "--ignore-scripts"], { cwd });
    return join(cwd, `${manifest.name}-${manifest.version}.tgz`);
  },
  async "a git URL"() {
    const clone = tempDir();
    await execa("git", ["clone", "--quiet", root, clone]);
    return `git+${pathToFileURL(clone)}`;
  },
};

test.each(Object.entries(sources))("installed from %s, the package runs a task and its command", async (_, source) => {
  const cwd = tempDir();
  const run = execa({ cwd, env: { NODE_PATH: undefined } });
  writeFiles(cwd, { "package.json": '{ "private": true }', "main.mjs": PROGRAM });
  await run("npm", ["install", "--engine-strict", "--prefer-offline", "--no-audit", "--no-fund", await source()]);

  const origin = tempRepository({ "1.x": { "a.txt": "fixed" }, "2.x": { "a.txt": "bug" } });
  const entries = Object.keys(manifest.exports).filter((key) => !key.endsWith(".json"));
  const args = [
    origin.path,
    join(root, "test/adapters/fake-acp-agent.mjs"),
    ...entries.map((key) => join("everyline", key)),
  ];
  expect(await run(process.execPath, ["main.mjs", ...args])).toMatchObject({ stdout: "unchanged,opened", stderr: "" });
  expect(origin.read("everyline/fix/2.x", "a.txt")).toBe("fixed");
  expect((await run(join(cwd, "node_modules/.bin/everyline"), ["--help"])).stdout).toMatch(/^Usage: everyline/);
});
