import { expect, test } from "vitest";
import { draftFor, sharedBehaviour } from "./stand-ins/behaviour.ts";
import { gitlabStandIn } from "./stand-ins/gitlab.ts";

sharedBehaviour(gitlabStandIn);

test("a draft's prefix fits beside the longest title, and the longest body fits in any script", async () => {
  const { site, host } = await gitlabStandIn();
  const text = { title: "x".repeat(host.limits.title), body: "語".repeat(host.limits.body) };
  expect(await host.openPullRequest(draftFor(site, { ...text, draft: true }))).toMatchObject(text);
  expect(site.pulls[0].title).toBe(`Draft: ${text.title}`);
});

test("an update follows what a person did to the draft state since it was read", async () => {
  const { site, host } = await gitlabStandIn();
  const opened = await host.openPullRequest(draftFor(site, { draft: true }));
  site.pulls[0].title = "A fix";
  expect(await host.updatePullRequest(opened, { title: "Ready", body: "" })).toMatchObject({ draft: false });
  site.pulls[0].title = "[Draft] Ready";
  expect(await host.findPullRequest(opened)).toMatchObject({ title: "Ready", draft: true });
});

test.each([true, false])("a title that starts like a draft's comes back whole, with draft %s", async (draft) => {
  const { site, host } = await gitlabStandIn();
  const wanted = { title: "[draft] Follow the draft standard", draft };
  expect(await host.openPullRequest(draftFor(site, wanted))).toMatchObject(wanted);
});

test("a second reviewer that the plan silently drops is a warning", async () => {
  const { site, host } = await gitlabStandIn();
  site.paid = false;
  const opened = await host.openPullRequest(draftFor(site, { reviewers: site.members }));
  expect(opened).toMatchObject({ reviewers: ["reviewer-a"], warnings: [expect.stringContaining("reviewer-b")] });
});

test("a merge waits while GitLab is still checking", async () => {
  const { site, host } = await gitlabStandIn();
  const opened = await host.openPullRequest(draftFor(site));
  site.intercept = ({ path }, proceed) => {
    const refusedBefore = site.exchanges.some(({ reply }) => reply?.[0] === 405);
    if (path.endsWith("/merge")) return refusedBefore ? proceed() : [405, { message: "405 Method Not Allowed" }];
    return [200, { ...(proceed()[1] as object), detailed_merge_status: "checking" }];
  };
  expect(await host.mergePullRequest(opened, opened)).toMatchObject({ state: "merged" });
});

test("a token that can push but not use the API is told beforehand, and an OAuth token passes", async () => {
  const { site, host } = await gitlabStandIn();
  const scopes = ["read_api", "write_repository"];
  site.intercept = ({ path }, proceed) => (path.endsWith("/self") ? [200, { scopes }] : proceed());
  await expect(host.checkAccess(site.repository)).rejects.toThrow("needs the api scope");
  site.intercept = ({ path }, proceed) => (path.endsWith("/self") ? [400, { message: "400 Bad request" }] : proceed());
  await expect(host.checkAccess(site.repository)).resolves.toBeUndefined();
});
