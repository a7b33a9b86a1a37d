import { EverylineError } from "../../errors.ts";
import { planRun } from "../../plan/plan-run.ts";
import type { PlanTarget } from "../../plan/types.ts";
import type { AgentDriver } from "../../ports/agent-driver.ts";
import type { GitWorkspace } from "../../ports/git-engine.ts";
import { safeError } from "../../run/connection.ts";
import { createRun, type Run } from "../../run/context.ts";
import type { RunOptions } from "../../run/options.ts";
import { head } from "../../text/plain.ts";
import { type Action, type CardLine, sameLine } from "../board/events.ts";
import { LIMITS } from "../board/limits.ts";
import type { Board } from "../board/open-board.ts";
import { ruleOf } from "../board/refusal.ts";
import { type Card, cardOf } from "../board/state.ts";
import { whileWatching } from "../watchdog.ts";

/** A member, with the means to do real work. Only a member that starts agent sessions needs `agent`. */
export interface Seat extends Omit<RunOptions, "agent"> {
  board: Board;
  name: string;
  agent?: AgentDriver;
  /** The host's own text for the agent's instructions. */
  instructions?: string;
}

/** One member's work on one card, as a run of the card's task. */
export interface Step {
  seat: Seat;
  run: Run;
  /** As it was when the step began. */
  card: Card;
  record(action: Action): Promise<unknown>;
  /** Asked before each effect on a remote, so that a member who has lost the card does not touch its branch. */
  check(action: Action): Promise<void>;
}

const NO_AGENT: AgentDriver = {
  start: () => Promise.reject(new EverylineError("agent-missing", "This member starts no agent sessions.")),
};

/** Runs `work` while keeping watch. Whatever it throws comes out free of credentials. */
export function onCard<T>(seat: Seat, id: string, work: (step: Step) => Promise<T>): Promise<T> {
  const { board, name, instructions } = seat;
  const watched = async (signal: AbortSignal) => {
    const state = await board.read();
    const card = cardOf(state, id);
    const repositories = (state.settings?.repositories ?? []).map((settings) => ({
      ...settings,
      requireProof: settings.requireProof || card.waiver === undefined,
    }));
    const plan = planRun(card.task, repositories, { instructions });
    const run = createRun(plan, { ...seat, agent: seat.agent ?? NO_AGENT, signal });
    const record = (action: Action) => board.record(name, action);
    try {
      return await work({ seat, run, card, record, check: (action) => board.check(name, action) });
    } catch (error) {
      throw ruleOf(error) ? error : await safeError(run, error);
    }
  };
  return whileWatching(board, name, watched, seat.signal);
}

/** A workspace that nothing else shares. What `discard` does not get to remove is left to cleanup. */
export async function newWorkspace({ run, card, record }: Step) {
  const name = `${card.id.slice(0, 40)}-${crypto.randomUUID().slice(0, 8)}`;
  await record({ type: "reserved", card: card.id, workspace: name });
  const workspace = await run.git.open(name, run);
  const cleaned = () => record({ type: "cleaned", card: card.id, workspace: name });
  return { name, workspace, discard: () => Promise.allSettled([workspace.close().then(cleaned)]) };
}

/** Lends a workspace that holds nothing of the worker's: all that is judged there comes from the remote. */
export async function inScratch<T>(step: Step, work: (workspace: GitWorkspace) => Promise<T>): Promise<T> {
  const { workspace, discard } = await newWorkspace(step);
  return work(workspace).finally(discard);
}

export function targetOf({ plan }: Run, line: CardLine): PlanTarget {
  const target = plan.targets.find((target) => sameLine(target, line));
  if (target) return target;
  throw new EverylineError("invalid-settings", `The settings no longer give ${line.branch} in ${line.repository}.`);
}

/** Text from a command, a remote or an agent, cut to what the board takes. */
export function asReason(text: string): string {
  return head(text.trim(), LIMITS.text) || "No reason was given.";
}
