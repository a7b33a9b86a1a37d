import { fenced, head, tail } from "../../text/plain.ts";

export interface PastTurn {
  prompt: string;
  reply: string;
}

const EXCERPT = 16 * 1024;
const RECENT_TURNS = 4;

/**
 * The prompt for a program that remembers nothing. The first request holds the task, so it is repeated whole. Of the
 * rest only excerpts of the latest turns are kept, or each turn would cost more than the one before.
 */
export function withHistory(history: readonly PastTurn[], prompt: string): string {
  const earlier = history.flatMap((turn, i) => {
    if (i > 0 && i < history.length - RECENT_TURNS) return [];
    return [
      `## Earlier request ${i + 1}\n\n${fenced(i === 0 ? turn.prompt : head(turn.prompt, EXCERPT))}`,
      `## Your reply to request ${i + 1}\n\n${fenced(tail(turn.reply.trim(), EXCERPT))}`,
    ];
  });
  if (earlier.length === 0) return prompt;
  const preface =
    "You are continuing a conversation. Its earlier turns are quoted below, and the edits that you made in them are " +
    "still in the folders. Carry out only the current request, which comes last.";
  return [preface, ...earlier, `## The current request\n\n${prompt}`].join("\n\n");
}
