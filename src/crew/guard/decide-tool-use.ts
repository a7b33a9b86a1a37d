import { refuseUnknownKeys } from "../../input/known-keys.ts";

const HOUR = 3_600_000;

/** In milliseconds since an agent session started. */
export interface GuardAges {
  /** From this age, the agent is told to reread its rules. */
  reread: number;
  /** From this age, an agent that is not in a crew can only write notes. */
  stop: number;
}

export const defaultGuardAges: Readonly<GuardAges> = { reread: 6 * HOUR, stop: 8 * HOUR };

/**
 * What a tool call does: `note` writes inside the notes folder and nowhere else, `question` waits for a person, and
 * `answer` only hands over the agent's final reply.
 */
export type ToolKind = "note" | "question" | "answer" | "other";

export interface GuardedToolUse {
  kind: ToolKind;
  /** In milliseconds. */
  age: number;
  /** Whether this very session has joined a crew. */
  member: boolean;
  /** The notes folder, as the agent should be told it. */
  notes: string;
  ages?: GuardAges;
}

/** `allow` only means that the guard has no objection. `message` is for the agent. */
export type GuardDecision = { allow: true; message?: string } | { allow: false; message: string };

export function decideToolUse(use: GuardedToolUse): GuardDecision {
  refuseUnknownKeys(use, ["kind", "age", "member", "notes", "ages"], "tool use");
  const { kind, age, member, notes, ages = defaultGuardAges } = use;
  refuseUnknownKeys(ages, ["reread", "stop"], "ages");

  // Negated, so that an age that is not a number counts as too old.
  if (!member && !(age < ages.stop)) {
    const message =
      `This session has reached its age limit of ${duration(ages.stop)}, and can now only write files in ${notes}. ` +
      "With your file-writing tool, not the shell, put what is done, what is left and where the work is in a new " +
      "file there, then stop. A fresh session will reread the rules and carry on from your notes.";
    return { allow: kind === "note" || kind === "answer", message };
  }

  const reminder = age < ages.reread ? undefined : rereadReminder(age, member ? undefined : ages.stop, notes);
  if (member && kind === "question") {
    const refusal =
      "Nobody is there to answer a crew member. Decide, and record your assumption on the board; " +
      "or park the card with a reason, and take the next.";
    return { allow: false, message: reminder ? `${refusal} ${reminder}` : refusal };
  }
  return reminder ? { allow: true, message: reminder } : { allow: true };
}

function rereadReminder(age: number, stop: number | undefined, notes: string): string {
  // It comes with every call, the reads included, so without the "unless" an obedient agent would do nothing else.
  const reread = `This session is ${duration(age)} old: reread your rules from disk, unless you have in the last hour.`;
  return stop === undefined ? reread : `${reread} At ${duration(stop)} it can only write notes, in ${notes}.`;
}

function duration(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  return `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, "0")}m`;
}
