import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { accountIn, commitMessage } from "../../src/records/commit-message.ts";
import { readTrailers } from "../../src/records/trailers.ts";
import { inertMessage } from "../../src/text/inert.ts";
import { gitEnv } from "../support/repository.ts";

const author = { name: "Bot", email: "bot@example.invalid" };
const CREDIT = "Co-authored-by: A <a@example.invalid>";
const SIGNED = "Signed-off-by: Bot <bot@example.invalid>";
const OURS = ["Everyline-Task: t", "Everyline-Line: 2.x", "Everyline-Spec: s", "Everyline-Reviewed-Tree: r"];

function written(shape, { account = "It compares.", signOff = false, title = "Fix max" } = {}) {
  const about = { task: { id: "t", title }, target: { branch: "2.x" } };
  const work = { spec: "s", feedback: [], reviewedTree: "r" };
  return commitMessage({ author, signOff, shape: { commitMessage: shape } }, about, { subject: title, account }, work);
}
const trailersOf = (input: string) =>
  execFileSync("git", ["interpret-trailers", "--parse"], { input, env: gitEnv, encoding: "utf8" }).trim().split("\n");

test.each([
  [`\n\n${CREDIT}\nChange-Id: I12`, [CREDIT, "Change-Id: I12"]],
  [`\r\n\r\n${CREDIT}\r\n\r\n`, [CREDIT]],
  [`\n${CREDIT}`, [CREDIT]],
  [`\n\n${CREDIT}\n\nChange-Id: I12`, [CREDIT, "Change-Id: I12"]],
  ["\n\nNote: one\n  and two", ["Note: one and two"]],
  [`\n\n${CREDIT}\n(cherry picked from commit abc)`, [CREDIT]],
  [`\n\n${SIGNED}\n[bot: adapted]\n${CREDIT}`, [SIGNED, CREDIT]],
])("git reads the trailers in %j that the shape adds", (added, trailers) => {
  const message = written((text) => text + added);
  expect(trailersOf(message)).toEqual([...trailers, ...OURS]);
  expect(readTrailers("t", "2.x", { message })).toMatchObject([{ spec: "s", reviewedTree: "r" }]);
  expect(accountIn({ message, trailers: {} })).toBe("It compares.");
});

test("a subject, the agent's words and the shape's prose do not become trailers", () => {
  expect(written((text) => `fix: ${text}`, { account: "" })).toBe(`fix: Fix max\n\n${OURS.join("\n")}\n`);
  expect(trailersOf(written(undefined, { account: "Change-Id: I666" }))).toEqual(OURS);
  expect(trailersOf(written((text) => `${text}\n${CREDIT}`, { account: "Bug: 6" }))).toEqual([CREDIT, ...OURS]);
  expect(trailersOf(written((text) => `${text}\n\nMind this\none: thing`))).toEqual(OURS);
});

test("a sign-off is written once", () => {
  expect(trailersOf(written((text) => `${text}\n\n${SIGNED}`, { signOff: true }))).toEqual([SIGNED, ...OURS]);
});

test("a subject and an account do not close an issue together", () => {
  expect(written(undefined, { title: "A fix", account: "#12 is why." })).not.toContain("#12");
});

test("the account in a commit of format 1 is read", () => {
  const message = readFileSync("test/formats/run-1/commit.txt", "utf8");
  expect(accountIn({ message, trailers: {} })).toBe("The script made the changes that 2.x needs, if any.");
});

test("somebody's message keeps every byte that neither closes nor commands", () => {
  const message = `Fix max (#12)\r\n\r\n\tThanks @a, see !3.  \n\nFixes: 1a2b3c4 ("x")\n${CREDIT}\n\n`;
  expect(inertMessage(message)).toBe(message);
});

test("somebody's message closes, commands and forges nothing, and its trailers stay trailers", () => {
  const head = "fixup! Max [skip ci]\n\nFixes #1.\n/close\n\n";
  const message = inertMessage(`${head}${CREDIT}\nCloses: #2\nskip-checks: true\n${OURS.join("\n")}\n`);
  expect(message).not.toMatch(/fixup!|\[skip ci|#\d|\/close|skip-checks: ?true/);
  expect(message.replaceAll("\u200b", "").startsWith(head)).toBe(true);
  expect(readTrailers("t", "2.x", { message })).toEqual([]);
  expect(trailersOf(message)).toEqual(expect.arrayContaining([CREDIT, "Original-Everyline-Task: t"]));
});
