import { type Command, InvalidArgumentError } from "commander";
import type { Action } from "../../crew/board/events.ts";
import type { Board } from "../../crew/board/open-board.ts";
import { type BoardState, cardOf } from "../../crew/board/state.ts";
import type { BoardStore } from "../../crew/board/store.ts";
import { cardRow } from "../../crew/views/cards.ts";

export interface Context {
  dir: string;
  name: string;
  store: BoardStore;
  board: Board;
  /** The board as the command found it. Writes update it. */
  state: BoardState;
  /** The start of a command line for this member, to put in advice. */
  command: string;
  record(action: Action): Promise<unknown>;
}

export interface Reply {
  json: object;
  /** Text that is slow to make is given as a function, which `--json` never calls. */
  text: string | (() => string);
  /** The default is 0. */
  exitCode?: number;
}

/** The reply of a verb that changed one card. */
export function about({ state }: Context, id: string, text = `${id} is ${cardOf(state, id).state}.`): Reply {
  return { json: cardRow(state, cardOf(state, id)), text };
}

/**
 * Declares a verb. `needs` is what must be there first: a `member` needs `--as`, a `board` needs only its folder, and
 * `nothing` works on an empty folder too.
 */
export type Define = <Args extends unknown[]>(
  usage: string,
  description: string,
  needs: "member" | "board" | "nothing",
  run: (context: Context, ...args: Args) => Promise<Reply> | Reply,
) => Command;

const DURATION =
  /^(?:(\d*\.?\d+) ?h(?:ours?|rs?)?)? ?(?:(\d*\.?\d+) ?m(?:in(?:ute)?s?)?)? ?(?:(\d*\.?\d+) ?s(?:ec(?:ond)?s?)?)?$/i;
const MAX_DURATION = 7 * 86_400_000;

/** In milliseconds. A bare number is refused, since it could be in any unit. */
export function duration(text: string): number {
  const [matched, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(text.trim()) ?? [];
  const ms = Math.round(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000);
  if (matched && ms > 0 && ms <= MAX_DURATION) return ms;
  throw new InvalidArgumentError("Give a time of up to a week with its unit, such as 90s, 20m or 7h30m.");
}

/** For an option that may be repeated, or hold several names with commas or spaces between them. */
export function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}
