import type { Plan } from "../plan/types.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import type { Cost } from "../records/report.ts";
import { lineOf } from "../task/line.ts";
import { implementPrompt } from "./agent/prompts.ts";
import { type AgentContext, type Conversation, repairLoop } from "./agent/repair-loop.ts";
import { addCosts, createSession } from "./agent/session.ts";
import { initialState, judgementOf, type TargetState } from "./agent/target-state.ts";
import { type Batch, joinBatches } from "./batch.ts";
import type { CheckedOut } from "./check-out.ts";
import { type Change, isUntouched } from "./job.ts";
import type { RunOptions } from "./options.ts";
import { gateError, type Outcome } from "./outcome.ts";
export type Agents = Pick<RunOptions, "agent" | "reviewer">;

export interface Brief extends Pick<Conversation, "readReply"> {
  plan: Plan;
  workspace: Pick<GitWorkspace, "cwd" | "readOnly">;
  /** The folders that the plan names and that are not there. */
  absent: readonly string[];
  /** Hears of each amount that a session spends, as it happens. */
  onCost?(cost: Cost): void;
}

/**
 * Has one agent session make the change in every folder, and takes each result through capture, the gates and repair.
 * The changes that passed go on. `stopped` is the reason where `readReply` ended the session.
 */
export async function implement(
  context: AgentContext,
  agents: Agents,
  { active, ended }: Batch<CheckedOut>,
  { plan, workspace, absent, readReply, onCost }: Brief,
): Promise<Batch<Change> & { cost?: Cost; stopped?: string }> {
  if (active.length === 0) return { active: [], ended };
  const checkouts = active.map(({ job: { target }, folder: { path } }) => ({
    ...lineOf(target),
    directory: target.directory,
    path,
  }));
  const place = { cwd: workspace.cwd, readOnly: workspace.readOnly, checkouts };
  const author = createSession(context, agents.agent, place, onCost);
  const reviewer = agents.reviewer ? createSession(context, agents.reviewer, place, onCost) : author;
  const repositories = new Set([...plan.targets, ...plan.references].map(({ repository }) => repository));
  const conversation = { author, reviewer, readReply, spansRepositories: repositories.size > 1 };

  const prompt = implementPrompt(plan, active, ended, absent);
  const close = async () => addCosts(await author.close(), reviewer === author ? undefined : await reviewer.close());
  const { states, stopped } = await repairLoop(context, conversation, active.map(initialState), prompt).catch((error) =>
    close().then(() => Promise.reject(error)),
  );
  return { ...joinBatches({ active: [], ended }, ...states.map(conclude)), cost: await close(), stopped };
}

function conclude(state: TargetState): Batch<Change> {
  const { job, latest, account, before, folder } = state;
  const end = (outcome: Outcome) => ({ active: [], ended: new Map([[job.target.directory, outcome]]) });
  const { results: gates = [], failure } = judgementOf(state) ?? {};
  const error = state.error ?? (failure && gateError(failure));
  if (error) return end({ status: "failed", error, gates, keptAt: folder.path });
  if (!isUntouched(job, latest.tree)) {
    return { active: [{ job, tree: latest.tree, account, gates, keptAt: folder.path }], ended: new Map() };
  }
  const unaffected = before?.outcome === "passed";
  // Where reproduce could not tell, the line may be affected after all.
  const warnings = unaffected ? [] : gates.map(({ summary }) => summary);
  const reason = account || "The agent gave no reason.";
  return end({ status: "unchanged", reason, proven: false, unaffected, gates, warnings });
}
