import * as fs from "node:fs";
import { request as forward } from "node:http";
import { basename, dirname, join } from "node:path";
import { taskStatus } from "everyline";
import { isomorphicGit } from "everyline/isomorphic";
import { nativeGit } from "everyline/node";
import http from "isomorphic-git/http/node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addCommits, listen } from "../git/engine-fixture.ts";
import { startGitServer } from "../support/git-server.ts";
import { git, tempDir, writeFiles } from "../support/repository.ts";
import { buggy, fix, noAgent, project, results } from "./fixture.ts";

vi.mock("../../src/deadline.ts", async (original) => {
  const real = await original<typeof import("../../src/deadline.ts")>();
  // Only the pauses between tries are this short, and nothing is learnt by sitting them out.
  return { ...real, withDeadline: (ms, signal, work) => real.withDeadline(ms <= 3000 ? 1 : ms, signal, work) };
});

const packet = (text: string) => (text.length + 4).toString(16).padStart(4, "0") + text;
const LOAD = "GitLab is currently unable to handle this request due to load.";
const WORKFLOW = "Unable to determine if workflow can be created or updated due to timeout";
const badGateway = (_, response) => response.writeHead(502).end();
const answer = (body: string) => (request, response) => {
  const service = /git-\w+-pack/.exec(request.url)[0];
  const isListing = request.method === "GET";
  response.writeHead(200, { "content-type": `application/x-${service}-${isListing ? "advertisement" : "result"}` });
  response.end((isListing ? `${packet(`# service=${service}\n`)}0000` : "") + body);
};
const report = (...lines: string[]) => answer(`${packet(`\x01${lines.map(packet).join("")}0000`)}0000`);
const PUSH = /^POST .*receive-pack/;

describe.each([
  { name: "nativeGit", engine: () => nativeGit({ dir: tempDir() }) },
  { name: "isomorphicGit", engine: () => isomorphicGit({ fs, http, dir: tempDir() }) },
])("$name", ({ engine }) => {
  /** A project behind a gateway that lets `fault` answer the first `times` requests that match. */
  async function behindGateway(match: RegExp, fault, times = 1, settings = {}) {
    const it = project({ main: buggy }, settings);
    const server = await startGitServer(dirname(it.origin.path));
    onTestFinished(async () => void (await server.close()));
    let faults = 0;
    const url = await listen((request, response) => {
      const { method, headers } = request;
      if (faults < times && match.test(`${method} ${request.url}`)) {
        faults++;
        return void request.resume().on("end", () => fault(request, response));
      }
      const pass = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      request.pipe(forward(server.url + request.url, { method, headers }, pass));
    });
    const host = { ...it.host, remote: async () => ({ url: `${url}/${basename(it.origin.path)}` }) };
    return { ...it, faults: () => faults, run: (agent = fix) => it.run(agent, { host, git: engine() }) };
  }

  test.each([
    ["a 502 on the push", PUSH, badGateway],
    ["a 502 on the listing", /^GET/, badGateway],
    ["a 502 on the fetch", /^POST .*upload-pack/, badGateway],
    ["GitLab's load on a fetch", /^GET .*upload-pack/, answer(packet(`ERR ${LOAD}\n`))],
    ["GitLab's load on a push", /^GET .*receive-pack/, answer(packet(`ERR ${LOAD}\n`))],
    ["GitLab's busy unpacking", PUSH, report("unpack server is busy\n")],
    ["GitHub's timeout", PUSH, report("unpack ok\n", `ng refs/heads/everyline/fix-1/main ${WORKFLOW}\n`)],
  ])("%s is tried again in place, and is retryable if it lasts", async (_, match, fault) => {
    const once = await behindGateway(match, fault);
    expect([results(await once.run()), once.faults()]).toEqual([{ main: "opened" }, 1]);
    const lasting = await behindGateway(match, fault, 100);
    const error = await lasting.run().then(
      ({ targets }) => targets[0].error,
      (thrown) => thrown,
    );
    expect([error.retryable, lasting.faults()]).toEqual([true, 4]);
  });

  test("a refusal that is final is not tried again", async () => {
    const it = await behindGateway(PUSH, report("unpack ok\n", "ng refs/heads/everyline/fix-1/main protected\n"), 100);
    expect([results(await it.run()), it.faults()]).toEqual([{ main: "push-rejected" }, 1]);
  });

  test("setup and verify can read tags and origin, and a plan with no commands fetches no tags", async () => {
    const setup = "git describe --tags | grep ^v1.0-6 && git remote get-url origin";
    const verify = "git diff --name-only origin/main...HEAD | grep max.sh";
    for (const checks of [{ setup, verify }, {}]) {
      const { origin, run } = await behindGateway(PUSH, badGateway, 0, { checks });
      origin.git("tag", "v1.0", "main");
      addCommits(origin.path, "main", 60);
      origin.git("tag", "v0.9", "main~61");
      let tags: string;
      const outcome = await run((turn) => {
        tags = git(turn.checkouts[0].path, "tag");
        fix(turn);
      });
      expect([results(outcome), tags]).toEqual([{ main: "opened" }, "setup" in checks ? "v0.9\nv1.0" : ""]);
    }
  });
});

test("a cacheDir that cannot be written is a warning", async () => {
  const dir = tempDir();
  writeFiles(dir, { file: "" });
  const git = nativeGit({ dir: tempDir(), cacheDir: join(dir, "file", "cache") });
  const { targets } = await project({ main: buggy }).run(fix, { git });
  expect(targets).toMatchObject([{ status: "opened", warnings: [expect.stringMatching(/cacheDir.*ENOTDIR/)] }]);
});

test.each(["everyline", "everyline/fix-1", "everyline/fix-1/main/old"])(
  "a branch named %s is found before the agent starts, and the status names it",
  async (name) => {
    const { origin, run, plan, host } = project({ main: buggy });
    origin.git("branch", name, "main");
    const { targets } = await run(noAgent);
    expect(targets[0].error).toMatchObject({
      code: "work-branch-taken",
      message: expect.stringContaining(`${name}. `),
    });
    const statuses = await taskStatus(plan(), { host, git: nativeGit({ dir: tempDir() }) });
    expect(statuses).toMatchObject([{ status: "work-branch-taken", blockedBy: name, needsAgent: false }]);
  },
);
