// What Claude Code and Codex send to a hook, and the replies that both accept. Codex drops a reply that has a field
// it doesn't know, or half a surrogate pair, and then runs the tool.
import { printable } from "../../text/plain.ts";

export type HookInput = Record<string, unknown>;
export type HookReply = Record<string, unknown>;

export function parseHookInput(text: string): HookInput {
  let input: unknown;
  try {
    input = JSON.parse(text.trim());
  } catch {
    throw new Error("The hook's input is not JSON.");
  }
  if (!isObject(input)) throw new Error("The hook's input is not a JSON object.");
  return input;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** No objection. It never says `permissionDecision: "allow"`, which would skip the agent's own permission prompt. */
export function pass(hookEventName: "PreToolUse" | "SessionStart", context?: string): HookReply {
  return context ? { hookSpecificOutput: { hookEventName, additionalContext: printable(context) } } : {};
}

/** All text goes in the reason: some versions of Codex ignore a denial that also has `additionalContext`. */
export function deny(reason: string): HookReply {
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: printable(reason),
    },
  };
}

/** A Stop hook's refusal. The reason becomes the agent's next prompt. */
export function sendBack(reason: string): HookReply {
  return { decision: "block", reason: printable(reason) };
}

/** Quotes one argument, where a shell needs that, for a command that the agent is told to run. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
