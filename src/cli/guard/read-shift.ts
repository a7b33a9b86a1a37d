import { fileBoard } from "../../adapters/board/file-board.ts";
import { dutyOf } from "../../crew/board/duty.ts";
import { replay } from "../../crew/board/replay.ts";
import { ring } from "../../crew/board/ring.ts";
import { EverylineError } from "../../errors.ts";
import { adviceFor, commandFor } from "../board/advice.ts";

/** Whether the crew still needs this member, and what the member should do next. */
export async function readShift(dir: string, name: string): Promise<{ onShift: boolean; next: string }> {
  const board = replay(await fileBoard({ dir }).read());
  if (!board.settings) throw new EverylineError("board-damaged", `There is no board in ${dir}.`);
  const member = board.members.get(name);
  // A member that was evicted for its silence should join again, unless everyone else has gone too.
  const onShift = member?.status === "present" || (member?.status === "evicted" && ring(board).length > 0);
  const duty = dutyOf(board, name);
  const command = commandFor(dir, name);
  const next =
    duty?.type === "work" || duty?.type === "join"
      ? adviceFor(duty, command, member?.role)
      : `The shift is still open, so go back to board wait and do what it says. Run: ${command} wait`;
  return { onShift, next };
}
