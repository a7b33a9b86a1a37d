import { fileBoard } from "../../adapters/board/file-board.ts";
import { type Duty, dutyOf } from "../../crew/board/duty.ts";
import { replay } from "../../crew/board/replay.ts";
import { ring } from "../../crew/board/ring.ts";
import { EverylineError } from "../../errors.ts";
import { shellWord } from "../guard/protocol.ts";

export function commandFor(dir: string, name: string): string {
  return `everyline board --dir ${shellWord(dir)} --as ${shellWord(name)}`;
}

/** A duty in words, with the command that does it. */
export function adviceFor(duty: Duty | undefined, command: string, role = "worker"): string {
  switch (duty?.type) {
    case undefined:
      return `Nothing to do yet. Run: ${command} wait`;
    case "join":
      return `You are not on the shift. Run: ${command} join --role ${role}`;
    case "leave":
      return `No card can move any more. Run: ${command} leave`;
    case "claim":
      return `${duty.card} is ready. Run: ${command} claim ${duty.card}`;
    case "work":
      return `${duty.card} is yours. Finish it and hand it in, or park it. For its folder, run: ${command} checkout ${duty.card}`;
    case "verify":
      return `${duty.card} is handed in. Run: ${command} verify ${duty.card}`;
    case "merge":
      return `${duty.card} is verified. Run: ${command} merge ${duty.card}`;
  }
}

/** For the Stop hook. A member that the watchdog dropped is still wanted, for as long as anyone else is present. */
export async function standingOf(dir: string, name: string): Promise<{ onShift: boolean; next: string }> {
  const board = replay(await fileBoard({ dir }).read());
  if (!board.settings) throw new EverylineError("board-damaged", `There is no board in ${dir}.`);
  const member = board.members.get(name);
  const onShift = member?.status === "present" || (member?.status === "evicted" && ring(board).length > 0);
  const duty = dutyOf(board, name);
  const command = commandFor(dir, name);
  const next =
    duty?.type === "work" || duty?.type === "join"
      ? adviceFor(duty, command, member?.role)
      : `The shift is still open, so go back to board wait and do what it says. Run: ${command} wait`;
  return { onShift, next };
}
