import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import type { githubStandIn } from "./github.ts";
import type { Site } from "./site.ts";

export const draftFor = (site: Site, more = {}) => ({
  repository: site.repository,
  head: "fix",
  base: "main",
  headCommit: site.origin.tip("fix"),
  title: "A fix",
  body: "<!-- start -->\nText\n<!-- end -->",
  ...more,
});

/** What the published contract cannot ask of every host, since it takes forks, faults and settings. */
export function sharedBehaviour(start: typeof githubStandIn) {
  const creates = (site: Site) => site.exchanges.filter(({ method, json }) => method === "POST" && json.title);

  test("a fork's pull request is not ours, even with pages of them in front of ours", async () => {
    const { site, host } = await start();
    const fork = { fork: true, sha: "f".repeat(40) };
    site.add(fork);
    expect(await host.findPullRequest(draftFor(site))).toBeUndefined();
    site.add({ state: "closed" });
    for (let i = 0; i < 120; i++) site.add(fork);
    expect(await host.findPullRequest(draftFor(site))).toMatchObject({ id: "2", state: "closed", body: "" });
  });

  test("lists branches in natural order through every page", async () => {
    const { site, host } = await start();
    const lines = Array.from({ length: 205 }, (_, i) => `1.${i}`);
    const tip = site.origin.tip("main");
    const input = lines.map((line) => `create refs/heads/${line} ${tip}\n`).join("");
    execFileSync("git", ["update-ref", "--stdin"], { cwd: site.origin.path, input });
    expect((await host.listBranches(site.repository)).filter((name) => name.startsWith("1."))).toEqual(lines);
  });

  test("reports the branch's tip while the host's record of it lags", async () => {
    const { site, host } = await start();
    site.add({ sha: site.origin.tip("fix") });
    const headCommit = site.origin.commit("fix", { "c.txt": "c" });
    expect(await host.findPullRequest(draftFor(site))).toMatchObject({ headCommit });
  });

  test("opens a draft with labels and reviewers, and an update leaves them", async () => {
    const { site, host } = await start();
    const options = { draft: true, labels: ["backport 2.x", "bug"], reviewers: ["reviewer-a", "reviewer-b"] };
    const opened = await host.openPullRequest(draftFor(site, { ...options, reviewers: ["@reviewer-a", "reviewer-b"] }));
    expect(opened).toEqual({
      ...draftFor(site, options),
      id: "1",
      url: expect.any(String),
      state: "open",
      author: "bot",
    });
    const text = { title: "x".repeat(host.limits.title), body: "New" };
    await host.updatePullRequest(opened, text);
    expect(await host.findPullRequest(opened)).toEqual({ ...opened, ...text });
  });

  test("a label or reviewer that cannot be set is a warning, and costs nothing else", async () => {
    const { site, host } = await start();
    const bad = `too long, ${"and with a comma ".repeat(3)}`;
    const options = { labels: [bad, "bug"], reviewers: ["stranger", "reviewer-a"] };
    const opened = await host.openPullRequest(draftFor(site, options));
    expect(opened.warnings).toEqual([expect.stringContaining(bad), expect.stringContaining("stranger")]);
    expect([opened, ...site.pulls]).toMatchObject(Array(2).fill({ labels: ["bug"], reviewers: ["reviewer-a"] }));
  });

  test("a cancel after the pull request is made still gives the pull request", async () => {
    const { site, host } = await start();
    const stop = new AbortController();
    site.intercept = (_, proceed) => {
      if (site.pulls.length > 0) stop.abort();
      return proceed();
    };
    const opened = await host.openPullRequest(draftFor(site, { labels: ["bug"] }), { signal: stop.signal });
    expect(opened).toMatchObject({ id: "1", warnings: [expect.stringContaining("bug")] });
  });

  test.each([
    ["an error", [502]],
    ["no reply", undefined],
  ])("a create that went through but got %s is found, not sent again", async (_, fault) => {
    const { site, host } = await start();
    site.intercept = ({ json }, proceed) => {
      const reply = proceed();
      return json.title ? (fault as never) : reply;
    };
    const opened = await host.openPullRequest(draftFor(site, { labels: ["bug"] }));
    expect(opened).toMatchObject({ id: "1", labels: ["bug"] });
    expect(creates(site)).toHaveLength(1);
  });

  test("a create that did not go through is sent again, though an older one is closed", async () => {
    const { site, host } = await start();
    site.add({ state: "closed" });
    site.intercept = (_, proceed) => (site.exchanges.length === 0 ? [503] : proceed());
    expect(await host.openPullRequest(draftFor(site))).toMatchObject({ id: "2", state: "open" });
  });

  test("a refused create names the missing branch, or gives the host's reason", async () => {
    const { site, host } = await start();
    await expect(host.openPullRequest(draftFor(site, { base: "9.x" }))).rejects.toMatchObject({
      code: "branch-missing",
      message: expect.stringContaining("9.x"),
    });
    await expect(host.openPullRequest(draftFor(site, { title: "x".repeat(300) }))).rejects.toMatchObject({
      code: "host-failed",
      retryable: false,
      message: expect.stringContaining("title is too long"),
    });
  });

  test("a merge is refused where the head moves at the last moment", async () => {
    const { site, host } = await start();
    const opened = await host.openPullRequest(draftFor(site));
    site.intercept = ({ path }, proceed) => {
      if (path.endsWith("/merge")) site.origin.commit("fix", { "late.txt": "unreviewed" });
      return proceed();
    };
    await expect(host.mergePullRequest(opened, opened)).rejects.toMatchObject({ code: "merge-refused" });
    expect(site.pulls[0].state).toBe("open");
  });

  test("a merge is refused where the base has moved, and names a protected branch", async () => {
    const { site, host } = await start();
    const opened = await host.openPullRequest(draftFor(site));
    const baseCommit = site.origin.tip("main");
    site.origin.commit("main", { "c.txt": "c" });
    await expect(host.mergePullRequest(opened, { ...opened, baseCommit })).rejects.toThrow("main is no longer at");
    site.protectedBranches.push("main");
    await expect(host.mergePullRequest(opened, opened)).rejects.toMatchObject({
      code: "merge-refused",
      message: expect.stringContaining("protects main"),
    });
  });

  test("a merge waits for the host to notice a push, and survives losing the reply", async () => {
    const { site, host } = await start();
    const opened = await host.openPullRequest(draftFor(site));
    site.pulls[0].sha = "0".repeat(40);
    site.intercept = ({ path }, proceed) => {
      const reply = proceed();
      if (!path.endsWith("/merge")) return reply;
      if (reply[0] === 200) return undefined;
      site.pulls[0].sha = undefined;
      return reply;
    };
    const merged = { state: "merged", headCommit: opened.headCommit };
    expect(await host.mergePullRequest(opened, opened)).toMatchObject(merged);
    expect(await host.mergePullRequest(opened, opened)).toMatchObject(merged);
    expect(site.exchanges.filter(({ path }) => path.endsWith("/merge"))).toHaveLength(2);
  });

  test("tells a missing repository, a token that cannot push and an archive beforehand", async () => {
    const { site, host } = await start();
    const refusal = (repository = site.repository) => host.checkAccess(repository).catch((error) => error);
    expect(await refusal()).toBeUndefined();
    expect(await refusal("acme/other")).toMatchObject({ code: "repository-not-found", retryable: false });
    site.canPush = false;
    expect(await refusal()).toMatchObject({ code: "permission-denied", message: expect.stringContaining("It needs") });
    site.archived = true;
    expect(await refusal()).toMatchObject({ code: "repository-archived", retryable: false });
  });
}
