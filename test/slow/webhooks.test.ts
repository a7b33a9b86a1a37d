import { spawn } from "node:child_process";
import { join } from "node:path";
import { findMissing, taskFromPullRequest } from "everyline";
import { gitea } from "everyline/gitea";
import { nativeGit } from "everyline/node";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startGitea, until } from "../support/gitea.ts";
import { tempDir, tempRepository, writeFiles } from "../support/repository.ts";

const server = await startGitea();
afterAll(() => server.stop());
const host = gitea({ token: server.token, baseUrl: server.url });

/** A repository with two lines, and a branch of three commits for each name. */
async function scene(name: string, topics: string[]) {
  const origin = tempRepository({ main: { "a.txt": "a\n" } });
  for (const line of ["1.x", "2.x"]) origin.git("branch", line, "main");
  for (const topic of topics) {
    origin.git("branch", topic, "main");
    for (const n of [1, 2, 3])
      origin.commit(topic, { [`${topic}-${n}`]: `${topic} ${n}\n` }, { message: `fix: ${topic} ${n}` });
  }
  origin.commit("main", { "b.txt": "b\n" });
  const repository = await server.createRepository(name, origin.path);
  const api = (method, path, body?, token = server.token) =>
    server.api(method, `repos/${repository}/${path}`, body, `token ${token}`);
  const open = async (head) => (await api("POST", "pulls", { head, base: "main", title: `fix: ${head}` })).number;
  const merge = (id, Do) =>
    until("it is merged", () =>
      api("POST", `pulls/${id}/merge`, { Do, delete_branch_after_merge: true }).then(
        () => true,
        () => false,
      ),
    );
  const repositories = [{ id: repository, defaultBranch: "main", maintainedBranches: ["1.x", "2.x"] }];
  return { repository, repositories, api, open, merge, ports: { host, git: nativeGit({ dir: tempDir() }) } };
}

test("a task has the commits that landed, however Gitea merged them", async () => {
  const ways = { squash: 1, merge: 3, rebase: 3, "rebase-merge": 3 };
  const { repository, repositories, api, open, merge, ports } = await scene("ways", Object.keys(ways));
  const onMain = async () =>
    (await api("GET", "commits?sha=main&limit=50")).filter(({ parents }) => parents.length === 1).map(({ sha }) => sha);
  for (const [way, count] of Object.entries(ways)) {
    const [id, before] = [await open(way), await onMain()];
    await merge(id, way);
    const landed = (await onMain()).filter((sha) => !before.includes(sha));
    const url = `${server.url}/${repository}/pulls/${id}`;
    const { source } = await taskFromPullRequest({ id: url, targets: "maintained" }, repositories, ports);
    expect([way, source.commits.length, source.commits.toSorted()]).toEqual([way, count, landed.sort()]);
  }
});

test("real deliveries drive the example server", async () => {
  const { repository, repositories, api, open, merge, ports } = await scene("hooks", ["topic"]);
  const [reviewer, stranger] = [await server.createUser("reviewer"), await server.createUser("stranger")];
  await api("PUT", "collaborators/reviewer", { permission: "write" });
  await api("PUT", "collaborators/stranger", { permission: "read" });
  await api("POST", "labels", { name: "backport 1.x", color: "#cccccc" });

  const dir = tempDir();
  writeFiles(dir, { "repositories.json": JSON.stringify(repositories) });
  const secret = "a scratch secret";
  const env = {
    PATH: process.env.PATH,
    GITEA_URL: server.url,
    EVERYLINE_TOKEN: server.token,
    WEBHOOK_SECRET: secret,
    PORT: "0",
    WORK_DIR: dir,
  };
  const bot = spawn(
    process.execPath,
    ["--import", "tsx", "examples/webhook-server.ts", join(dir, "repositories.json")],
    { env },
  );
  onTestFinished(() => void bot.kill());
  let [output, errors] = ["", ""];
  bot.stdout.on("data", (chunk) => (output += chunk));
  bot.stderr.on("data", (chunk) => (errors += chunk));
  const said = (text: string) =>
    until(`the server says ${text}`, async () => {
      if (errors) throw new Error(errors);
      return output.includes(text);
    });
  const job = async (type, fields, act) => {
    output = "";
    await act();
    await said(JSON.stringify({ type, repository, ...fields }));
  };
  await said("Listening on");
  const url = `http://127.0.0.1:${/\d+/.exec(output)[0]}/`;
  const events = ["push", "pull_request", "issue_comment", "status"];
  await api("POST", "hooks", { type: "gitea", active: true, events, config: { url, secret, content_type: "json" } });
  const backportTo = (base) =>
    until(`${base} has a backport`, async () => {
      if (errors) throw new Error(errors);
      return host.findPullRequest({ repository, head: `everyline/backport-1/${base}`, base });
    });

  await job("backport", { id: "1" }, async () => merge(await open("topic"), "squash"));
  await api("POST", "issues/1/comments", { body: "/backport 1.x 2.x" }, stranger);
  await api("POST", "issues/1/labels", { labels: ["backport 1.x"] }, reviewer);
  const first = await backportTo("1.x");
  expect(output).not.toContain('"lines"');
  await job("backport", { id: "1", lines: ["2.x"] }, () =>
    api("POST", "issues/1/comments", { body: "/backport 2.x" }, reviewer),
  );
  await backportTo("2.x");

  const review = { event: "COMMENT", body: "A thought." };
  await job("update", { id: first.id }, () => api("POST", `pulls/${first.id}/reviews`, review, reviewer));
  const commit = first.headCommit;
  await job("update", { commit }, () => api("POST", `statuses/${commit}`, { state: "failure", context: "ci" }));
  await job("update", { line: "1.x" }, () => merge(first.id, "squash"));
  const { fixes } = await findMissing({}, repositories, ports);
  expect(fixes).toMatchObject([{ lines: { "1.x": "present", "2.x": "open" } }]);
  expect((await fetch(url, { method: "POST", body: "{}" })).status).toBe(401);
});
