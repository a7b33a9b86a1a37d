import { join } from "node:path";
import { github } from "everyline/github";
import { expect, onTestFinished, test } from "vitest";
import { githubDescription } from "../hosts/openapi.ts";
import { draftFor } from "../hosts/stand-ins/behaviour.ts";
import { testContract } from "../hosts/stand-ins/contract.ts";
import { githubStandIn } from "../hosts/stand-ins/github.ts";
import { npmPackage } from "../support/install.ts";

const description = githubDescription();
const schema = await import(
  join(npmPackage("@octokit/graphql-schema@15.26.1"), "node_modules/@octokit/graphql-schema/index.js")
);

/** The test fails if any request or reply departs from GitHub's description. */
async function checkedStandIn() {
  const standIn = await githubStandIn();
  const check = (exchange) =>
    exchange.path === "/api/graphql" ? schema.validate(exchange.json.query).map(String) : description.check(exchange);
  onTestFinished(() => expect([...new Set(standIn.site.exchanges.flatMap(check))]).toEqual([]));
  return standIn;
}

testContract(checkedStandIn);

test("drafts, labels, reviewers and their refusals are as GitHub describes them", async () => {
  const { site, host } = await checkedStandIn();
  site.paid = false;
  const options = { draft: true, labels: ["bug", "x".repeat(51)], reviewers: ["reviewer-a", "acme/security", "other"] };
  const opened = await host.openPullRequest(draftFor(site, options));
  expect(opened.warnings).toHaveLength(3);
  site.protectedBranches.push("main");
  await expect(host.mergePullRequest(opened, opened)).rejects.toMatchObject({ code: "merge-refused" });
});

test("an app's user, a milestone, auto-merge, check runs and rulesets are as GitHub describes them", async () => {
  const { site, host } = await checkedStandIn();
  const { repository } = site;
  site.protectedBranches.push("main");
  const opened = await host.openPullRequest(
    draftFor(site, { assignees: ["reviewer-a"], milestone: "1.0", autoMerge: true }),
  );
  expect(opened.warnings).toBeUndefined();
  for (const state of ["failure", "success"])
    site.run({ commit: opened.headCommit, name: "test", state, log: "", workflow: 1 });
  expect(await host.listChecks({ repository, commit: opened.headCommit })).toHaveLength(1);
  const email = { type: "committer_email_pattern", parameters: { operator: "ends_with", pattern: "@acme.test" } };
  site.settings.rulesets = [{ name: "all", branch: /./, rules: [{ type: "required_signatures" }, email] }];
  expect(await host.branchRules({ repository, branch: "a/b" })).toMatchObject({ signatures: true });
  site.token = "ghs_app";
  expect(await github({ token: site.token, baseUrl: site.url }).currentUser(repository)).toHaveProperty(
    "login",
    "helper[bot]",
  );
  expect(schema.validate("query { viewer { nickname } }")).toHaveLength(1);
});

test("the check notices a wrong path, parameter, request and reply", () => {
  const good = { method: "GET", path: "/api/v3/repos/a/b/pulls", query: new URLSearchParams(), reply: [200, []] };
  expect(description.check(good)).toEqual([]);
  for (const wrong of [
    { path: "/api/v3/repos/a/b/pull" },
    { query: new URLSearchParams({ limit: "5" }) },
    { query: new URLSearchParams({ state: "merged" }) },
    { method: "POST", json: { head: "a", base: "b", description: "c" }, reply: [201, {}] },
    { reply: [200, [{ is_draft: true }]] },
    { reply: [200, [{ number: "1" }]] },
    { reply: [409, {}] },
  ]) {
    expect(description.check({ ...good, ...wrong })).toHaveLength(1);
  }
});

test.each(["example", "barest"] as const)("reads the description's own %s replies", async (kind) => {
  const reply = (method: string, path: string) => description.reply(method, path, kind);
  const host = github({
    token: "secret",
    baseUrl: "https://git.test",
    fetch: async (url, { method = "GET" }) => Response.json(reply(method, new URL(url).pathname)),
  });
  const [listed] = reply("GET", "/api/v3/repos/a/b/pulls");
  const draft = { repository: "a/b", head: listed.head.ref, base: listed.base.ref, title: "", body: "" };
  const found = await host.findPullRequest(draft);
  expect(found).toMatchObject({ id: String(listed.number), url: listed.html_url, title: listed.title });
  expect(await host.listBranches("a/b")).toHaveLength(1);
  expect(await host.updatePullRequest(found, draft)).toHaveProperty("id", found.id);
  const opened = await host.openPullRequest({ ...draft, labels: ["bug"], reviewers: ["a/team"] });
  expect(opened.warnings?.join() ?? "").not.toContain("did not answer like");
});
