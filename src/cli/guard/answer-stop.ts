import { type HookInput, type HookReply, sendBack } from "./protocol.ts";
import type { GuardSettings } from "./settings.ts";
import { hasCrewFlag, readMembership } from "./state.ts";

/** Sends an idle crew member back to `board wait` while its shift is open. Anyone else may stop. */
export async function answerStop(input: HookInput, id: string, { state }: GuardSettings): Promise<HookReply> {
  if (!hasCrewFlag(state, id)) return {};

  const membership = readMembership(state, id);
  if (!membership) {
    // With no board to ask, nothing would ever let this agent go, so it is reminded once.
    if (input.stop_hook_active) return {};
    return sendBack("You are a crew member. While your shift is open, run `everyline board wait` rather than stop.");
  }

  const { standingOf } = await import("../board/standing.ts");
  const { onShift, next } = await standingOf(membership.board, membership.member);
  // Whatever `stop_hook_active` says: it stays true for the rest of the turn, and a night's work is one turn.
  return onShift ? sendBack(next) : {};
}
