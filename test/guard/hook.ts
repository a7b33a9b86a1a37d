import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { answerHook } from "../../src/cli/guard/answer-hook.ts";
import { tempDir, writeFiles } from "../support/repository.ts";

export const HOUR = 3_600_000;
export const START = Date.parse("2026-03-01T22:00:00Z");

/** A guard with folders of its own, and a clock that each call sets in hours since `START`. */
export function tempGuard(flags: string[] = []) {
  const root = tempDir();
  const [state, notes] = [join(root, "state"), join(root, "notes")];
  mkdirSync(notes);
  const args = ["--state", state, "--notes", notes, ...flags];
  const event = { session_id: "s1", cwd: root, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: {} };
  const send = (hours: number, fields = {}, call = {}) =>
    answerHook({ args, input: JSON.stringify({ ...event, ...fields }), now: START + hours * HOUR, ...call });
  return {
    root,
    state,
    notes,
    args,
    event,
    send,
    use: async (hours: number, fields = {}, call = {}) => outcome(await send(hours, fields, call)),
    started: () => writeFiles(state, { "started/s1": new Date(START).toISOString() }),
  };
}

export function outcome({ hookSpecificOutput: output = {} }) {
  return {
    denied: output.permissionDecision === "deny",
    message: output.permissionDecisionReason ?? output.additionalContext ?? "",
  };
}

export const write = (file_path: unknown) => ({ tool_name: "Write", tool_input: { file_path, content: "x" } });

export const patch = (...lines: string[]) => ({
  tool_name: "apply_patch",
  tool_input: { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") },
});
