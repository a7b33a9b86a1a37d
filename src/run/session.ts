import { TimedOut, withDeadline } from "../deadline.ts";
import { EverylineError, messageOf } from "../errors.ts";
import type { AgentActivity, AgentDriver, AgentSession, AgentWorkspace, TurnRequest } from "../ports/agent-driver.ts";
import { head, printable, tail } from "../text/plain.ts";
import type { Run } from "./context.ts";
import type { Report } from "./report.ts";

const CLOSE_TIMEOUT = 10_000;
const REPLY_LENGTH = 1 << 20;

/** An agent session that starts at its first turn, keeps to the time limit, and says nothing secret in events. */
export interface Session {
  turn(request: TurnRequest): Promise<string>;
  /** Gives what the session cost, where the agent said. */
  close(): Promise<Report["cost"]>;
}

export function createSession(run: Run, driver: AgentDriver, workspace: Omit<AgentWorkspace, "signal">): Session {
  const lifetime = new AbortController();
  const end = () => lifetime.abort(run.signal.reason);
  run.signal.addEventListener("abort", end);
  let started: Promise<AgentSession> | undefined;
  let cost: Report["cost"];
  let events = Promise.resolve();

  function onActivity(activity: AgentActivity) {
    if (activity.type === "cost") cost = { amount: activity.amount, currency: activity.currency };
    events = events
      .then(async () => run.emit({ type: "agent-activity", activity: await masked(run, activity) }))
      .catch(() => {});
  }

  return {
    async turn(request) {
      try {
        const { text } = await withDeadline(run.options.timeouts.turn, run.signal, async () => {
          started ??= Promise.resolve(driver.start({ ...workspace, signal: lifetime.signal, onActivity }));
          return (await started).turn(request);
        });
        return tail(text ?? "", REPLY_LENGTH);
      } catch (error) {
        lifetime.abort(error);
        if (error instanceof EverylineError) throw error;
        const how = error instanceof TimedOut ? error.message : `failed: ${messageOf(error)}`;
        throw new EverylineError("agent-failed", `The agent's ${request.kind} turn ${how}`, { retryable: true });
      } finally {
        await events;
      }
    },
    async close() {
      // The work is already captured, so a session that will not close costs nothing but its processes.
      await withDeadline(CLOSE_TIMEOUT, undefined, async () => (await started)?.close()).catch(() => {});
      run.signal.removeEventListener("abort", end);
      end();
      await events;
      return cost;
    },
  };
}

async function masked(run: Run, activity: AgentActivity): Promise<AgentActivity> {
  const clean = async (text: string) => head(await run.mask(printable(head(text, 64_000))), 8000);
  if (activity.type === "message") return { type: "message", text: await clean(activity.text) };
  return activity.type === "tool" ? { type: "tool", title: await clean(activity.title) } : activity;
}

/** Amounts in another currency than the first cannot be added, and are left out. */
export function addCosts(a: Report["cost"], b: Report["cost"]): Report["cost"] {
  return a && b?.currency === a.currency ? { ...a, amount: a.amount + b.amount } : (a ?? b);
}
