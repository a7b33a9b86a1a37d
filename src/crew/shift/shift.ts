import { EverylineError } from "../../errors.ts";
import type { Board } from "../board/open-board.ts";
import type { BoardState } from "../board/state.ts";
import type { Seat } from "../work/assignment.ts";
import type { CrewSettings } from "./options.ts";

/** What the members of one `runCrew` share. */
export interface Shift {
  board: Board;
  options: CrewSettings;
  /** Aborts when the host cancels, or when one member meets an error that all would meet. */
  signal: AbortSignal;
  /** Aborts when the cost limit is reached, which stops agent sessions and nothing else. */
  budget: AbortController;
  /** The earliest time at which another agent session may start. */
  nextStart: number;
  /** The cards that could not be verified or merged, with the error. They stay as they are for a later shift. */
  stuck: Map<string, string>;
  /** Set by the first member to find that no card can move, so that none is left waiting for the others. */
  over: boolean;
  /** Stops every member, and makes `runCrew` throw this error. */
  halt(error: unknown): void;
  fatal?: unknown;
  seat(member: string, card: string): Seat;
}

export function overBudget({ options }: Shift, { spent }: BoardState): boolean {
  return [...spent.values()].some((amount) => amount >= (options.maxCost ?? Infinity));
}

const RETRIES = 3;

/** Tries again after a temporary failure, such as a git host that is down. It would otherwise use up every card's attempts in seconds. */
export async function retryTemporary<T>(
  { board, options }: Shift,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  for (let retry = 0; ; retry++) {
    try {
      return await work();
    } catch (error) {
      // A host refuses to merge until its own checks have run.
      const temporary = error instanceof EverylineError && (error.retryable || error.code === "merge-refused");
      if (!temporary || retry === RETRIES || signal.aborted) throw error;
      await board.clock.sleep(options.retryDelay * 2 ** retry, signal);
      signal.throwIfAborted();
    }
  }
}
