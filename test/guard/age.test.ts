import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSettings } from "../../src/cli/guard/settings.ts";
import { readSessionStart, recordSessionStart } from "../../src/cli/guard/state.ts";
import { decideToolUse } from "../../src/crew/guard/decide-tool-use.ts";
import { writeFiles } from "../support/repository.ts";
import { HOUR, START, tempGuard, write } from "./hook.ts";

const MOMENT = 1 / HOUR;

test("records the start at first sight and tells the agent its id, then stays quiet", async () => {
  const guard = tempGuard();
  expect(await guard.use(0)).toEqual({ denied: false, message: expect.stringContaining("--session s1 --state /") });
  expect(await guard.send(1)).toEqual({});
  expect(readFileSync(join(guard.state, "started/s1"), "utf8")).toBe("2026-03-01T22:00:00.000Z\n");
  expect(readdirSync(join(guard.state, "started"))).toEqual(["s1"]);
});

test("of two calls that both find no start, only the first records one", () => {
  const { state } = tempGuard();
  expect([START, START + HOUR].map((now) => recordSessionStart(state, "s1", now))).toEqual([true, false]);
  expect(readSessionStart(state, "s1")).toBe(START);
});

test("a resumed session is told its id again, and is no younger for it", async () => {
  const guard = tempGuard();
  await guard.send(0, { hook_event_name: "SessionStart", source: "startup" });
  expect(await guard.send(7, { hook_event_name: "SessionStart", source: "resume" })).toEqual({
    hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: expect.stringContaining("s1") },
  });
  expect((await guard.use(8)).denied).toBe(true);
});

test("says to reread from six hours and not before, and denies from eight and not before", async () => {
  const guard = tempGuard();
  expect((await guard.use(0)).message).not.toMatch(/reread/i);
  expect(await guard.use(6 - MOMENT)).toEqual({ denied: false, message: "" });
  expect(await guard.use(6)).toEqual({ denied: false, message: expect.stringContaining("reread") });
  expect(await guard.use(8 - MOMENT)).toEqual({ denied: false, message: expect.stringContaining("7h59m") });
  expect(await guard.use(8)).toEqual({ denied: true, message: expect.stringContaining(guard.notes) });
});

test("each session has its own age", async () => {
  const guard = tempGuard();
  guard.started();
  expect((await guard.use(9, { session_id: "s2" })).denied).toBe(false);
});

test("never grants a tool, which would skip the agent's own permission prompt", async () => {
  const guard = tempGuard();
  const replies = [await guard.send(0), await guard.send(7), await guard.send(9, write(join(guard.notes, "a.md")))];
  const context = { hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: expect.any(String) } };
  expect(replies).toEqual([context, context, context]);
});

test("a session past its limit can still give its structured answer", async () => {
  const guard = tempGuard();
  guard.started();
  expect((await guard.use(9, { tool_name: "StructuredOutput" })).denied).toBe(false);
  expect((await guard.use(9, { tool_name: "SubagentHandback" })).denied).toBe(false);
});

test("both ages are settings", async () => {
  const guard = tempGuard(["--reread-after", "30m", "--stop-after=1h30m"]);
  guard.started();
  expect(await guard.use(0.49)).toEqual({ denied: false, message: "" });
  expect(await guard.use(0.5)).toEqual({ denied: false, message: expect.stringContaining("reread") });
  expect((await guard.use(1.5)).denied).toBe(true);
});

test.each(["1.5", "1.5h", "90m", "1h30m", "1h 30m", " 90 min ", "1.5 Hours"])("reads the age %j", (age) => {
  expect(parseSettings(["--state=s", "--notes=n", "--stop-after", age]).ages.stop).toBe(1.5 * HOUR);
});

test("relative folders start at the project, so changing directory does not restart the clock", async () => {
  const guard = tempGuard();
  guard.started();
  const call = { args: ["--state", "state", "--notes", "notes"], projectDir: guard.root };
  expect((await guard.use(9, { cwd: guard.notes }, call)).denied).toBe(true);
  expect(existsSync(join(guard.notes, "state"))).toBe(false);
});

test("a ~ that the shell left alone means the home folder", () => {
  expect(parseSettings(["--state=~/s", "--notes=~"])).toMatchObject({ state: join(homedir(), "s"), notes: homedir() });
});

test.each(["2026-03-01T22:00:00Z\r\n", "\uFEFF2026-03-01T23:00:00+01:00"])("reads a start saved as %j", (text) => {
  const { state } = tempGuard();
  writeFiles(state, { "started/s1": text });
  expect(readSessionStart(state, "s1")).toBe(START);
});

test("the decision takes an age that is not a number for too old", () => {
  expect(decideToolUse({ kind: "other", age: Number.NaN, member: false, notes: "/notes" }).allow).toBe(false);
});
