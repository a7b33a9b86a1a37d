import { expect, test } from "vitest";
import { draftFor, sharedBehaviour } from "./stand-ins/behaviour.ts";
import { githubStandIn } from "./stand-ins/github.ts";

sharedBehaviour(githubStandIn);

test("where the plan has no drafts, the pull request opens with a warning", async () => {
  const { site, host } = await githubStandIn();
  site.paid = false;
  const opened = await host.openPullRequest(draftFor(site, { draft: true }));
  expect(opened).toMatchObject({ draft: false, warnings: [expect.stringContaining("draft")] });
});

test("a reviewer with a slash is a team", async () => {
  const { site, host } = await githubStandIn();
  const opened = await host.openPullRequest(draftFor(site, { reviewers: ["@acme/security"] }));
  expect(opened.warnings).toBeUndefined();
  expect(site.exchanges.at(-1)?.json).toEqual({ team_reviewers: ["security"] });
});

test("a repository that was transferred works under its old id", async () => {
  const { site, host } = await githubStandIn();
  site.intercept = ({ path, query }, proceed) =>
    path.includes("/former/") ? [301, {}, { location: `${path.replace("former", "acme")}?${query}` }] : proceed();
  const draft = draftFor(site, { repository: "former/widgets" });
  const { id } = await host.openPullRequest(draft);
  expect(await host.findPullRequest(draft)).toMatchObject({ id, repository: "former/widgets" });
});

test("a write to an archived repository says so", async () => {
  const { site, host } = await githubStandIn();
  site.archived = true;
  await expect(host.openPullRequest(draftFor(site))).rejects.toMatchObject({ code: "repository-archived" });
});
