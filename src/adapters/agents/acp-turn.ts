import type { ActiveSession, StopReason } from "@agentclientprotocol/sdk";
import type { AgentActivity } from "../../ports/agent-driver.ts";
import type { Mask } from "../../secrets/credentials.ts";
import { head } from "../../text/plain.ts";
import { type BoundedText, boundedText } from "../process/bounded-text.ts";
import { REPLY_LIMIT } from "./agent-program.ts";

const TITLE_LIMIT = 500;

/** Sends a prompt and follows the updates until the agent stops. The reply is its messages, a paragraph each. */
export async function playTurn(
  session: ActiveSession,
  prompt: string,
  { mask, report }: { mask: Mask; report(activity: AgentActivity): void },
): Promise<{ text: string; stopReason: StopReason }> {
  const reply = boundedText(REPLY_LIMIT, mask);
  const reportedTools = new Set<string>();
  // A message is held back until it is whole, since a credential may be split between two chunks.
  let message: { id?: string | null; text: BoundedText } | undefined;
  const endMessage = () => {
    const text = message?.text.read().trim();
    message = undefined;
    if (!text) return;
    reply.add(`${text}\n\n`);
    report({ type: "message", text });
  };

  // A failure also comes out of `nextUpdate`, after the updates that preceded it.
  session.prompt(prompt).catch(() => {});
  try {
    for (;;) {
      const next = await session.nextUpdate();
      if (next.kind === "stop") {
        endMessage();
        return { text: reply.read().trim(), stopReason: next.stopReason };
      }
      const { update } = next;
      if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
        if (message?.id !== update.messageId) endMessage();
        message ??= { id: update.messageId, text: boundedText(REPLY_LIMIT, mask) };
        message.text.add(update.content.text);
      } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
        if (!update.title || reportedTools.has(update.toolCallId)) continue;
        reportedTools.add(update.toolCallId);
        endMessage();
        report({ type: "tool", title: head(mask(update.title), TITLE_LIMIT) });
      } else if (update.sessionUpdate === "usage_update" && update.cost) {
        report({ type: "cost", amount: update.cost.amount, currency: mask(update.cost.currency) });
      }
    }
  } finally {
    endMessage();
  }
}
