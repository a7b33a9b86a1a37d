import type { GitWorkspace } from "../ports/git-engine.ts";
import type { Run } from "./context.ts";
import { converse } from "./converse.ts";
import { createDesk, type Desk, judgementOf, outcomeOf } from "./desk.ts";
import { createJob, type Job } from "./job.ts";
import { locate } from "./locate.ts";
import { crashed, type Outcomes } from "./outcome.ts";
import { prepare, prepareReading } from "./prepare.ts";
import { implementPrompt } from "./prompts.ts";
import { publish, type Release } from "./publish.ts";
import { recheck } from "./recheck.ts";
import type { Report } from "./report.ts";
import { createdFrom, type Survey } from "./survey.ts";

/**
 * Takes each target that has no outcome yet, or was outrun, from what the remote holds to an outcome. If it throws,
 * `record` is as it was. Gives the agent's cost.
 */
export async function attempt(run: Run, workspace: GitWorkspace, record: Outcomes): Promise<Report["cost"]> {
  const outcomes: Outcomes = new Map();
  const survey = await locate(run, workspace, new Map([...record].filter(([, { outrun }]) => !outrun)));
  const { jobs, releases } = await sort(run, workspace, survey, outcomes);

  const prepared = await prepare(run, jobs, outcomes);
  const desks = prepared.map(createDesk);
  let cost: Report["cost"];
  if (desks.length) {
    const absent = await prepareReading(run, workspace, survey);
    run.signal.throwIfAborted();
    cost = await converse(run, workspace, desks, implementPrompt(run.plan, prepared, outcomes, absent));
  }
  for (const desk of desks) {
    const outcome = outcomeOf(desk);
    if (outcome) outcomes.set(desk.job.target.directory, outcome);
    else releases.push(releaseOf(desk));
  }
  const order = ({ job }: Release) => run.plan.targets.indexOf(job.target);
  await publish(
    run,
    releases.toSorted((a, b) => order(a) - order(b)),
    outcomes,
  );

  annotate(outcomes, survey, desks, record);
  for (const entry of outcomes) record.set(...entry);
  return cost;
}

/** Sorts the targets into those that are finished, those that only lack a pull request, and jobs for the agent. */
async function sort(run: Run, workspace: GitWorkspace, { positions, branches }: Survey, outcomes: Outcomes) {
  const jobs: Job[] = [];
  const releases: Release[] = [];
  for (const { target, standing } of positions) {
    if (standing.action === "none") outcomes.set(target.directory, standing.outcome);
    // locate has started or refused every new line.
    if (standing.action === "none" || standing.action === "start-line" || standing.action === "refuse-line") continue;
    const job = await createJob(run, workspace, { target, standing }, branches.get(target.repository));
    if (standing.action !== "describe") {
      jobs.push(job);
      continue;
    }
    const result = await recheck(run, job, standing).catch((error) => crashed(run, "git-failed", error));
    if ("status" in result) outcomes.set(target.directory, result);
    else releases.push(result);
  }
  return { jobs, releases };
}

function releaseOf(desk: Desk): Release {
  return { job: desk.job, tree: desk.latest.tree, account: desk.account, results: judgementOf(desk)?.results ?? [] };
}

/** Adds what holds however a target ended: the line that it created, and for a failure, what is left of its work. */
function annotate(outcomes: Outcomes, { positions }: Survey, desks: Desk[], earlier: Outcomes): void {
  for (const position of positions) {
    const outcome = outcomes.get(position.target.directory);
    const source = createdFrom(position);
    if (outcome && source) outcome.createdFrom = source;
    if (outcome?.status !== "failed") continue;
    const desk = desks.find(({ job }) => job.target === position.target);
    const before = earlier.get(position.target.directory);
    const kept = desk?.folder.path ?? (before?.status === "failed" ? before.keptAt : undefined);
    if (kept) outcome.keptAt ??= kept;
    if (position.pullRequest && outcome.error.code !== "work-branch-taken")
      outcome.pullRequest ??= position.pullRequest;
  }
}
