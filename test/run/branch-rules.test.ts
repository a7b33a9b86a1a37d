import { expect, test, vi } from "vitest";
import { buggy, everywhere, fix, noAgent, project, results, workBranch, write } from "./fixture.ts";

const work = workBranch("2.x");
const author = { name: "Bot", email: "bot@example.invalid" };
const sign = async () => "-----BEGIN SSH SIGNATURE-----\nabc\n-----END SSH SIGNATURE-----\n";
const pattern = (subject, regex, negate = false) => ({ patterns: [{ subject, regex, negate }] });

test.each([
  ["`sign`", work, { signatures: true }],
  ["`sign`", "2.x", { signatures: true }],
  ["`author`", work, { ownCommitter: true }],
  ["`author`", work, pattern("author-email", "(?i)@EXAMPLE\\.invalid\\z")],
  ["`author`", "2.x", pattern("committer-email", "localhost", true)],
  ["`workBranch` to a name that it does not match, or use a `fork`", work, { protectedBy: "*.x" }],
  ["`workBranch`", work, pattern("branch", "^[[:alpha:]]{3}/")],
  ["`shape.commitMessage`", work, pattern("message", "^fix: ")],
  // A backtracking engine would never finish this one.
  ["`shape.commitMessage`", work, pattern("message", "^([\\s\\S]+\\s?)+!$")],
])("a run names %s before the agent starts, where %s has the rule %j", async (setting, branch, rules) => {
  const { run, host, origin } = project({ "2.x": buggy });
  host.rules.set(branch, rules);
  const refusal = { code: "branch-rule", retryable: false, message: expect.stringContaining(setting) };
  await expect(run(noAgent)).rejects.toMatchObject(refusal);
  expect(origin.branches()).toEqual(["2.x"]);
});

test("those settings solve them, and a line's protection or an unreadable pattern stops nothing", async () => {
  const { run, host, origin } = project({ "2.x": buggy }, { workBranch: "bot/{line}/{task}" });
  const patterns = [
    pattern("author-email", "(?i)@EXAMPLE\\.invalid\\z"),
    pattern("committer-email", "localhost", true),
    pattern("branch", "^[[:alpha:]]{3}/"),
    pattern("message", "^fix: "),
    pattern("message", "(unclosed"),
  ].flatMap((rules) => rules.patterns);
  const rules = { signatures: true, ownCommitter: true, patterns };
  host.rules.set("bot/2.x/fix-1", rules).set("2.x", { ...rules, protectedBy: "*.x" });
  const options = { sign, author, shape: { commitMessage: (text) => `fix: ${text}` } };
  expect(results(await run(fix, options))).toEqual({ "2.x": "opened" });
  await run(everywhere(write({ NOTE: "x" })), { ...options, task: { feedback: { "2.x": "More." } } });
  for (const commit of ["bot/2.x/fix-1", "bot/2.x/fix-1^"]) {
    expect(origin.git("cat-file", "commit", commit)).toContain("\ngpgsig -----BEGIN SSH SIGNATURE-----\n abc\n");
  }
  // A repeat with nothing to commit needs none of them.
  expect(results(await run(noAgent))).toEqual({ "2.x": "opened" });
});

test("a protected new line is refused before its marker is pushed", async () => {
  const { run, host, origin } = project({ "2.x": buggy });
  host.rules.set("3.x", { protectedBy: "*.x" });
  const task = { targets: [{ branch: "3.x", createFrom: "2.x" }] };
  await expect(run(noAgent, { task })).rejects.toThrow("3.x is a protected branch, by *.x");
  expect(origin.branches()).toEqual(["2.x"]);
});

test.each([
  ["No such key", () => Promise.reject(new Error("No such key"))],
  ["It gave no signature", async () => " "],
])("a signer that cannot sign is found before the agent: %s", async (cause, sign) => {
  const { run } = project({ "2.x": buggy });
  const message = expect.stringContaining(`\`sign\` option cannot sign: ${cause}`);
  await expect(run(noAgent, { sign })).rejects.toMatchObject({ code: "invalid-options", message });
});

test.each([
  [{ login: "bot", name: "The <Bot>\n", email: "b@example.invalid" }, {}, "The Bot <b@example.invalid>"],
  [{ login: "bot", name: "", email: "b@example.invalid" }, {}, "bot <b@example.invalid>"],
  [{ login: "bot" }, {}, "everyline <everyline@localhost>"],
  [{ login: "bot", email: "b@example.invalid" }, { author }, "Bot <bot@example.invalid>"],
])("with the token's user %j and the options %j, commits are by %s", async (user, options, who) => {
  const { run, host, origin } = project({ "2.x": buggy });
  const currentUser = vi.fn(async () => user);
  await run(fix, { host: { ...host, currentUser }, signOff: true, ...options });
  const format = "--format=%an <%ae>%n%cn <%ce>%n%(trailers:key=Signed-off-by,valueonly)";
  expect(origin.git("log", "-1", format, work).split("\n")).toEqual([who, who, who]);
  expect(currentUser).toHaveBeenCalledTimes(options.author ? 0 : 1);
});

test("a host with only the four required methods still opens and repeats", async () => {
  const { run, host: full } = project({ "2.x": buggy });
  const { remote, findPullRequest, openPullRequest, updatePullRequest } = full;
  const host = { remote, findPullRequest, openPullRequest, updatePullRequest };
  for (const agent of [fix, noAgent]) expect(results(await run(agent, { host, sign }))).toEqual({ "2.x": "opened" });
});

test("a rule that catches one line's work branch fails only that line, and the agent is not given it", async () => {
  const { run, host } = project({ "1.x": buggy, "2.x": buggy });
  host.rules.set(work, { protectedBy: "*2.x" });
  const given = [];
  const report = await run((context) => {
    given.push(...context.checkouts.map(({ branch }) => branch));
    fix(context);
  });
  expect([results(report), given]).toEqual([{ "1.x": "opened", "2.x": "push-rejected" }, ["1.x"]]);
});
