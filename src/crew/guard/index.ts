export {
  decideToolUse,
  defaultGuardAges,
  type GuardAges,
  type GuardDecision,
  type GuardedToolUse,
  type ToolKind,
} from "./decide-tool-use.ts";
