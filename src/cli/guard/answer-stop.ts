import { type HookInput, type HookReply, sendBack } from "./protocol.ts";
import type { GuardSettings } from "./settings.ts";
import { hasCrewFlag, readMembership } from "./state.ts";

/** Sends an idle crew member back to `board wait` while its shift is open. Anyone else may stop. */
export async function answerStop(input: HookInput, id: string, { state }: GuardSettings): Promise<HookReply> {
  if (!hasCrewFlag(state, id)) return {};

  const membership = readMembership(state, id);
  if (!membership) {
    // The flag names no board, so we cannot tell when the shift ends. The agent is sent back once, and may then stop.
    if (input.stop_hook_active) return {};
    return sendBack("You are a crew member. While your shift is open, run `everyline board wait` rather than stop.");
  }

  const { readShift } = await import("./read-shift.ts");
  const { onShift, next } = await readShift(membership.board, membership.member);
  // `stop_hook_active` is ignored here. After one refusal it stays true for the whole turn, which may last all night.
  return onShift ? sendBack(next) : {};
}
