import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { writeFiles } from "../support/repository.ts";
import { tempGuard } from "./hook.ts";

// Exactly these fields: Codex runs the tool when a reply has any other.
const denial = (reason: string) => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining(reason),
  },
});

test.each(["", "{", "null", "[]", '"text"', "\0"])("the input %j is denied", async (input) => {
  expect(await tempGuard().send(0, {}, { input })).toEqual(denial("input is not"));
});

test.each([
  [{ tool_name: undefined }, "tool_name"],
  [{ tool_name: 7 }, "tool_name"],
  [{ tool_input: undefined }, "tool_input"],
  [{ hook_event_name: undefined }, "hook_event_name"],
  [{ hook_event_name: "PostToolUse" }, "hook_event_name"],
])("the event %o is denied, naming %s", async (fields, reason) => {
  expect(await tempGuard().send(0, fields)).toEqual(denial(reason));
});

test.each([undefined, 7, "", ".", "..", "../crew/s1", "../../x", "/x", "a\\b", "s1\n", "x".repeat(201)])(
  "the session id %j is denied, and reaches no file",
  async (session_id) => {
    const guard = tempGuard();
    expect(await guard.send(0, { session_id })).toEqual(denial("session id"));
    expect(readdirSync(guard.root, { recursive: true })).toEqual(["notes"]);
  },
);

test.each([
  [["--stat", "x"], "--stat"],
  [["stray"], "stray"],
  [["--stop-after"], "--stop-after"],
  [["--stop-after", "soon"], "such as 8h"],
  [["--stop-after="], "such as 8h"],
  [["--reread-after=-1"], "such as 8h"],
  [["--notes="], "--notes DIR is missing"],
])("the flags %j are denied, naming the fault", async (flags, reason) => {
  expect(await tempGuard(flags).send(0)).toEqual(denial(reason));
});

test.each(["", "yesterday", "3000", "2026-13-01T00:00:00Z"])("the start %j is denied, not replaced", async (text) => {
  const guard = tempGuard();
  writeFiles(guard.state, { "started/s1": text });
  expect(await guard.send(0)).toEqual(denial(`${guard.state}/started/s1`));
});

test.each(["state", "state/started"])("a start that cannot be recorded under the file %s is denied", async (file) => {
  const guard = tempGuard();
  writeFiles(guard.root, { [file]: "" });
  expect(await guard.send(0)).toEqual(denial(guard.state));
});

test("a denial never holds half a surrogate pair, which Codex could not parse", async () => {
  const reply = await tempGuard(["--stop-after", "\ud800"]).send(0);
  expect(reply).toEqual(denial("--stop-after"));
  expect(JSON.stringify(reply)).not.toContain("\\ud800");
});

test("a fault in the Stop hook is reported once, and then lets the agent stop", async () => {
  const guard = tempGuard(["--typo"]);
  const stop = (stop_hook_active: boolean) => guard.send(0, { hook_event_name: "Stop", stop_hook_active });
  expect(await stop(false)).toEqual({ decision: "block", reason: expect.stringContaining("--typo") });
  expect(await stop(true)).toEqual({});
});
