import * as z from "zod";
import type { AgentActivity, AgentDriver } from "../../ports/agent-driver.ts";
import { fenced } from "../../text/plain.ts";
import { readEntries } from "../../text/reply.ts";
import { asReason, type Step } from "../work/step.ts";
import { overBudget, type Shift } from "./shift.ts";

// The sample is not valid JSON, so an agent that only echoes its prompt parks nothing.
export const NO_QUESTIONS = [
  "Nobody is awake to answer a question. Where the specification leaves a choice, decide, and record the assumption. " +
    "Where only a person can decide, park the card with the reason. To do either, put this block in your reply:",
  fenced('{"notes": [{"kind": "assumption" or "park", "text": "one or two sentences"}]}', "json"),
];

const noteSchema = z.object({ kind: z.enum(["assumption", "park"]), text: z.string() });
const MAX_NOTES = 20;

/** Puts on the board what one attempt's sessions cost and assume, as it happens, so that a crash loses neither. */
export function listen(shift: Shift, { run, card, record }: Step) {
  const heard: { parked?: string; written: Promise<unknown> } = { written: Promise.resolve() };

  function meter() {
    let [total, recorded] = [0, 0];
    return (activity: AgentActivity) => {
      if (activity.type !== "cost" || !Number.isFinite(activity.amount)) return;
      total = activity.amount;
      const write = async () => {
        const amount = total - recorded;
        if (amount <= 0) return;
        await record({ type: "spent", card: card.id, amount, currency: activity.currency });
        recorded += amount;
        if (overBudget(shift, await shift.board.read())) shift.budget.abort();
      };
      // A board that cannot be written fails the attempt's next step too.
      heard.written = heard.written.then(write).catch(() => {});
    };
  }

  async function takeNotes(reply: string) {
    for (const note of readEntries(reply, "notes", noteSchema).slice(0, MAX_NOTES)) {
      const text = asReason(await run.mask(note.text));
      if (note.kind === "park") heard.parked = text;
      else await record({ type: "assumed", card: card.id, text });
    }
    // Ends the conversation, with no gates or repairs for work that was given up.
    if (heard.parked) throw new Error("The agent parked the card.");
  }

  const to = (driver: AgentDriver): AgentDriver => ({
    async start(workspace) {
      const count = meter();
      const onActivity = (activity: AgentActivity) => {
        count(activity);
        workspace.onActivity?.(activity);
      };
      const session = await driver.start({ ...workspace, onActivity });
      return {
        close: () => session.close(),
        async turn(request) {
          const reply = await session.turn(request);
          // A review may quote the diff, and a file must not be able to speak for the agent.
          if (request.kind !== "review") await takeNotes(reply.text ?? "");
          return reply;
        },
      };
    },
  });
  return { heard, to };
}
