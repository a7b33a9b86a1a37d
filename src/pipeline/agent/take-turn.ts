import { capture, disownEdits } from "../../change/capture.ts";
import { EverylineError } from "../../errors.ts";
import type { TurnRequest } from "../../ports/agent-driver.ts";
import { lineOf } from "../../task/line.ts";
import type { Context } from "../context.ts";
import { crashed } from "../outcome.ts";
import type { Session } from "./session.ts";
import { loseUnfinished, type States, type TargetState, updateEach } from "./target-state.ts";
export type TurnContext = Pick<Context, "secrets" | "signal" | "emit" | "runsCommands">;

/**
 * One turn about some of the targets. Every folder is captured after it, since an agent may edit any of them in any
 * kind of turn. If the turn fails there is no reply, and the unfinished targets are lost.
 */
export async function takeTurn(
  context: TurnContext,
  session: Session,
  before: States,
  request: TurnRequest & { about: States },
): Promise<{ states: States; reply?: string }> {
  const { kind, prompt, about } = request;
  // Whatever reached a folder since the last turn was written by a check, and is not the agent's.
  const disown = async (state: TargetState) => ({
    ...state,
    baseline: await disownEdits(state.folder, state.baseline, state.latest),
  });
  const states = context.runsCommands && kind !== "implement" ? await updateEach(context, before, disown) : before;

  let reply: string;
  try {
    context.signal.throwIfAborted();
    context.emit({ type: "turn-started", kind, targets: about.map(({ job }) => lineOf(job.target)) });
    reply = await session.turn({ kind, prompt });
  } catch (thrown) {
    // Nothing has been paid for yet, so an agent that cannot start stops the whole run.
    if (kind === "implement" && thrown instanceof EverylineError && thrown.code === "agent-missing") throw thrown;
    return { states: loseUnfinished(states, (await crashed(context, "agent-failed", thrown)).error) };
  }
  const captureFolder = async (state: TargetState) => ({
    ...state,
    latest: await capture(state.job.store, state.folder, state.baseline, state.latest),
  });
  return { states: await updateEach(context, states, captureFolder), reply };
}
