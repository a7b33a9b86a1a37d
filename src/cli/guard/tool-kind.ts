import type { ToolKind } from "../../crew/guard/decide-tool-use.ts";
import { isNote } from "./is-note.ts";
import { patchPaths } from "./patch-paths.ts";
import { type HookInput, isObject } from "./protocol.ts";
import type { GuardSettings } from "./settings.ts";

export function toolKind({ tool_name: name, tool_input: input, cwd }: HookInput, settings: GuardSettings): ToolKind {
  if (typeof name !== "string" || name === "") throw new Error("The hook's input has no tool_name.");
  if (input === undefined) throw new Error("The hook's input has no tool_input.");
  const fields = isObject(input) ? input : {};
  const writing = (paths: unknown[]) =>
    paths.length > 0 && paths.every((path) => isNote(path, cwd, settings)) ? "note" : "other";

  // A write is recognised by the tool's name. Its input would not tell: `Read` and MCP tools have a `file_path` too.
  switch (name) {
    case "Write":
    case "Edit":
    case "MultiEdit":
      return writing([fields.file_path]);
    case "apply_patch":
      return writing(typeof fields.command === "string" ? patchPaths(fields.command) : []);
    case "AskUserQuestion":
    case "EnterPlanMode": // Only a person's approval ends plan mode.
    case "request_user_input":
    case "request_user_input_async":
      return "question";
    case "StructuredOutput":
    case "SubagentHandback": // A subagent shares its parent's age, and could otherwise never report.
      return "answer";
    default:
      return "other";
  }
}
