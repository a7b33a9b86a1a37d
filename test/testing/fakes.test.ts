import { memoryHost, scriptedAgent } from "everyline/testing";
import { expect, test } from "vitest";

const checkouts = ["1.x", "2.x"].map((branch) => {
  return { repository: "acme/widgets", branch, directory: `widgets-${branch}`, path: `/work/widgets-${branch}` };
});

async function reply(kind: string, script?: () => unknown, signal = new AbortController().signal) {
  const session = await scriptedAgent({ [kind]: script }).start({ cwd: "/work", checkouts, readOnly: [], signal });
  return (await session.turn({ kind, prompt: "Go." })).text;
}
const entries = async (kind: string, script?: () => unknown) =>
  JSON.parse(/^```json\n(.*)\n```$/s.exec(await reply(kind, script))[1]);

test("by default the scripted agent gives each line a reason, and approves it", async () => {
  const targets = checkouts.map(({ directory, branch }) => ({ directory, summary: expect.stringContaining(branch) }));
  for (const value of [undefined, null, 7, ["a", "b"]])
    expect(await entries("implement", () => value)).toEqual({ targets });
  expect(await entries("repair")).toEqual({ targets });
  expect(await entries("review")).toMatchObject({ verdicts: [{ verdict: "approve" }, { verdict: "approve" }] });
});

test("a script answers by branch or directory, or gives the raw reply", async () => {
  expect(await entries("implement", async () => ({ "1.x": "Old.", "widgets-2.x": "New.", "2.x": "Unused." }))).toEqual({
    targets: [
      { directory: "widgets-1.x", summary: "Old." },
      { directory: "widgets-2.x", summary: "New." },
    ],
  });
  expect(await entries("review", () => ({ "2.x": { verdict: "reject", reason: "No test." } }))).toMatchObject({
    verdicts: [{ verdict: "approve" }, { directory: "widgets-2.x", verdict: "reject", reason: "No test." }],
  });
  expect(await reply("review", () => "")).toBe("");
});

test("a script sees the workspace, the agent keeps its turns, and an abort fails the turn", async () => {
  const controller = new AbortController();
  const workspace = { cwd: "/work", checkouts, signal: controller.signal };
  const seen = [];
  const agent = scriptedAgent({ implement: (context) => seen.push(context), repair: () => controller.abort() });
  const session = await agent.start({ ...workspace, readOnly: [] });
  await session.turn({ kind: "implement", prompt: "Go." });
  await expect(session.turn({ kind: "repair", prompt: "Again." })).rejects.toThrow("aborted");
  expect(seen).toEqual([{ ...workspace, prompt: "Go." }]);
  expect(agent.turns.map(({ kind }) => kind)).toEqual(["implement", "repair"]);
});

test("the memory host takes a new pull request only once a person has closed the last", async () => {
  const host = memoryHost({ remotes: { "acme/widgets": "/srv/widgets.git" } });
  const draft = { repository: "acme/widgets", head: "fix", base: "1.x", headCommit: "abc", title: "Fix", body: "" };
  const first = await host.openPullRequest(draft);
  await expect(host.openPullRequest(draft)).rejects.toMatchObject({ code: "host-failed" });
  host.edit(first, { state: "closed" });
  expect(first.state).toBe("open");
  const second = await host.openPullRequest(draft);
  expect(await host.findPullRequest(draft)).toEqual(second);
  expect(host.pullRequests.map(({ state }) => state)).toEqual(["closed", "open"]);
  await expect(host.remote("toString")).rejects.toMatchObject({ code: "repository-not-found" });
});

test("one verdict from a review script goes for every line", async () => {
  const rejection = { verdict: "reject", reason: "No test." };
  expect(await entries("review", () => rejection)).toMatchObject({ verdicts: [rejection, rejection] });
});

test("a script that would never be played is refused", () => {
  const script = () => {};
  expect(() => scriptedAgent({ implement: script, reveiw: script })).toThrow(/reveiw: unknown field/);
  expect(() => scriptedAgent(script)).toThrow(/must be an object/);
});
