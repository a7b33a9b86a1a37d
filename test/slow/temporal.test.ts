import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createTask, planRun } from "everyline";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { condaPackage } from "../support/install.ts";
import { tempDir, tempRepository, writeFiles } from "../support/repository.ts";

const app = resolve(".cache/temporal-example");
const env = { TEMPORAL_ADDRESS: "", TEMPORAL_VERSION_CHECK_DISABLED: "1" };
const eventually = (check: () => unknown) => vi.waitUntil(check, { timeout: 180_000, interval: 200 });
const start = (file: string, args: string[], options = {}) =>
  execa(file, args, { cwd: app, env, all: true, reject: false, killSignal: "SIGKILL", ...options });

// What a test's workers use in place of src/options.ts. They note what they do, and stall or fail where told to.
const OPTIONS = `
  import { appendFileSync, writeFileSync } from "node:fs";
  import { once } from "node:events";
  import { localHost, nativeGit } from "everyline/node";
  import { scriptedAgent } from "everyline/testing";

  const { DIR, ORIGIN, FAULT } = process.env;
  const note = (line) => appendFileSync(DIR + "/log", line + "\\n");
  const host = localHost({ dir: DIR + "/pulls", remotes: { "acme/widgets": ORIGIN } });
  let turns = 0;
  export default {
    git: nativeGit({ dir: DIR + "/work-" + process.pid }),
    host: {
      ...host,
      async openPullRequest(draft) {
        if (FAULT === "stall" && draft.base === "2.x") await new Promise(() => note("stalled"));
        const opened = await host.openPullRequest(draft);
        note("opened " + draft.base);
        return opened;
      },
    },
    agent: scriptedAgent({
      async implement({ checkouts, signal }) {
        note("implement");
        if (FAULT === "hang") await once(signal, "abort").then(() => note("aborted"));
        if (FAULT === "crash" && turns++ === 0) throw new Error("The model is overloaded.");
        for (const { path, branch } of checkouts) writeFileSync(path + "/fix.txt", branch);
      },
    }),
  };`;

let temporal: string;
let server: ReturnType<typeof start>;

beforeAll(async () => {
  await installExample();
  temporal = join(condaPackage("temporalio-cli=1.7.0"), "bin/temporal");
  const port = await freePort();
  env.TEMPORAL_ADDRESS = `127.0.0.1:${port}`;
  server = start(temporal, ["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port)]);
  await eventually(async () => !(await start(temporal, ["workflow", "count"])).failed);
});
afterAll(async () => {
  server?.kill();
  await server;
});

/** A copy of the example that depends on the packed library, as a user's would. */
async function installExample() {
  const library = join(app, "library");
  for (const stale of ["library", "src", "node_modules/everyline", "node_modules/.package-lock.json"]) {
    rmSync(join(app, stale), { recursive: true, force: true });
  }
  cpSync("examples/temporal", app, { recursive: true, filter: (path) => !path.includes("node_modules") });
  mkdirSync(library);
  cpSync("dist", join(library, "dist"), { recursive: true });
  // npm 10 runs `prepare` even under --ignore-scripts.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  writeFileSync(join(library, "package.json"), JSON.stringify(manifest));
  const tarball = await execa({ cwd: library })`npm pack --ignore-scripts --silent`;
  await execa({ cwd: app })`npm install --ignore-scripts --no-audit --no-fund ./library/${tarball}`;
  writeFileSync(join(app, "test-options.js"), OPTIONS);
}

function freePort() {
  return new Promise<number>((done) => {
    const probe = createServer().listen(0, "127.0.0.1", () => {
      const { port } = probe.address();
      probe.close(() => done(port));
    });
  });
}

function fleet(id: string) {
  const dir = tempDir();
  const repository = tempRepository({ "1.x": { "a.txt": "1" }, "2.x": { "a.txt": "2" }, "3.x": { "a.txt": "3" } });
  const settings = [{ id: "acme/widgets", defaultBranch: "1.x", maintainedBranches: ["1.x", "2.x", "3.x"] }];
  const input = { id, title: "Add the fix", spec: "Add fix.txt.", repository: "acme/widgets", targets: "maintained" };
  const plan = planRun(createTask(input, settings), settings);
  writeFiles(dir, { log: "" });

  function script(name: string, argument: string, more = {}) {
    const child = start("node", ["--import", "tsx", `src/${name}.ts`, argument], { env: { ...env, ...more } });
    onTestFinished(async () => {
      child.kill();
      await child;
    });
    return child;
  }
  return {
    plan,
    repository,
    log: () => readFileSync(join(dir, "log"), "utf8").split("\n").filter(Boolean),
    pullRequests: () => readdirSync(dir, { recursive: true }).filter((file) => /^pulls.*\.md$/.test(file)),
    worker: (FAULT = "") => script("worker", "test-options.js", { DIR: dir, ORIGIN: repository.path, FAULT }),
    submit(changes = {}) {
      writeFiles(dir, { "plan.json": JSON.stringify({ ...plan, ...changes }) });
      return script("submit", join(dir, "plan.json"));
    },
    history: async () =>
      (await execa(temporal, ["workflow", "show", "-w", `everyline-${id}`, "-o", "json"], { env })).stdout,
  };
}

test("the example's types hold against the packed library", async () => {
  expect(await start("npm", ["run", "-s", "check"])).toMatchObject({ exitCode: 0, all: "" });
});

test("when a worker is killed between a push and its pull request, another finishes with no duplicates", async () => {
  const { plan, repository, worker, submit, log, pullRequests } = fleet("killed");
  const first = worker("stall");
  const run = submit();
  await eventually(() => log().includes("stalled"));
  const tips = () => plan.targets.map(({ workBranch }) => repository.tip(workBranch));
  const pushed = tips();
  first.kill();
  await first;
  worker();

  expect(await run).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("3 opened.") });
  expect(log().sort()).toEqual(["implement", "opened 1.x", "opened 2.x", "opened 3.x", "stalled"]);
  expect(pullRequests()).toHaveLength(3);
  expect(tips()).toEqual(pushed);
  expect(repository.branches()).toHaveLength(6);
});

test("cancelling the workflow stops the agent, and pushes nothing", async () => {
  const { repository, worker, submit, log, history } = fleet("cancelled");
  worker("hang");
  const run = submit();
  await eventually(() => log().includes("implement"));
  run.kill("SIGINT");

  expect(await run).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/cancel/i) });
  expect(await history()).toContain("WORKFLOW_EXECUTION_CANCELED");
  expect(log()).toEqual(["implement", "aborted"]);
  expect(repository.branches()).toEqual(["1.x", "2.x", "3.x"]);
});

test("a plan that no runner supports is refused, a missing branch is not retried, and a crashed agent is", async () => {
  const { plan, repository, worker, submit, log, history } = fleet("retried");
  worker("crash");
  const refused = await submit({ requires: [...plan.requires, "time-travel"] });
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/Upgrade .* lacks time-travel/) });

  repository.git("branch", "-m", "3.x", "aside");
  expect(await submit()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("3.x") });
  expect(await history()).toMatch(/"branch-missing".*RETRY_STATE_NON_RETRYABLE_FAILURE/s);

  repository.git("branch", "-m", "aside", "3.x");
  expect(await submit()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("3 opened.") });
  expect(log().filter((line) => line === "implement")).toHaveLength(2);
});
