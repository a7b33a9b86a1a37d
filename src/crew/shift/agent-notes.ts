import * as z from "zod";
import type { Plan } from "../../plan/types.ts";
import { fenced } from "../../text/plain.ts";
import { readEntries } from "../../text/reply.ts";
import type { CardFolder } from "../board/events.ts";
import type { Card } from "../board/state.ts";
import { type Assignment, asReason } from "../work/assignment.ts";
import { earlierAttempts } from "../work/earlier-attempts.ts";

// The sample is not valid JSON, so an agent that only echoes its prompt parks nothing.
const NO_QUESTIONS = [
  "Nobody is awake to answer a question. Where the specification leaves a choice, decide, and record the assumption. " +
    "If the card is already done, change no file and say so. " +
    "Where only a person can decide, park the card with the reason. To assume or to park, put this block in your reply:",
  fenced('{"notes": [{"kind": "assumption" or "park", "text": "one or two sentences"}]}', "json"),
];

const noteSchema = z.object({ kind: z.enum(["assumption", "park"]), text: z.string() });
const MAX_NOTES = 20;

export function crewInstructions(plan: Plan, card: Card, folders: readonly CardFolder[]): string {
  return [plan.instructions, "## Working in a crew", ...NO_QUESTIONS, ...earlierAttempts(card, folders)].join("\n\n");
}

/** Puts the assumptions in a reply on the board, and gives the agent's reason if it parks the card. */
export async function recordNotes({ context, card, record }: Assignment, reply: string): Promise<string | undefined> {
  let parked: string | undefined;
  for (const note of readEntries(reply, "notes", noteSchema).slice(0, MAX_NOTES)) {
    const text = asReason(await context.secrets.mask(note.text));
    if (note.kind === "park") parked = text;
    else await record({ type: "assumed", card: card.id, text });
  }
  return parked;
}
