import pMap from "p-map";
import { capture, disownEdits } from "../change/capture.ts";
import { EverylineError } from "../errors.ts";
import { withVerdict } from "../gates/judge.ts";
import { review } from "../gates/review.ts";
import type { TurnRequest } from "../ports/agent-driver.ts";
import type { GitWorkspace } from "../ports/git-engine.ts";
import { head, oneLine } from "../text/plain.ts";
import { IO_CONCURRENCY, lineOf, type Run } from "./context.ts";
import { announce, type Desk, judgeDesk, judgementOf, stateOf } from "./desk.ts";
import { targetError } from "./outcome.ts";
import { readAccounts, repairPrompt } from "./prompts.ts";
import type { Report } from "./report.ts";
import { addCosts, createSession, type Session } from "./session.ts";

/** How often in a row a review may end with changed files before its targets are given up. */
const MAX_REVIEWS = 3;

interface Room {
  run: Run;
  desks: Desk[];
  author: Session;
  reviewer: Session;
}

/** Takes the agent through implementation, review and repair. Each desk ends up passed, failing or lost. */
export async function converse(
  run: Run,
  workspace: GitWorkspace,
  desks: Desk[],
  prompt: string,
): Promise<Report["cost"]> {
  const { agent, reviewer, repairRounds } = run.options;
  const checkouts = desks.map(({ job: { target }, folder: { path } }) => ({
    ...lineOf(target),
    directory: target.directory,
    path,
  }));
  const place = { cwd: workspace.cwd, readOnly: workspace.readOnly, checkouts };
  const author = createSession(run, agent, place);
  const room: Room = { run, desks, author, reviewer: reviewer ? createSession(run, reviewer, place) : author };
  let cost: Report["cost"];
  let implemented = false;
  try {
    await work(room, { kind: "implement", prompt }, desks);
    implemented = true;
    for (let round = 0; ; round++) {
      await judgeAll(room);
      const failing = inState(room, "failing");
      if (failing.length === 0 || round === repairRounds) break;
      const failures = failing.flatMap((desk) => {
        const failure = judgementOf(desk)?.failure;
        return failure ? { directory: desk.job.target.directory, failure } : [];
      });
      await work(room, { kind: "repair", prompt: repairPrompt(failures) }, failing);
    }
  } catch (thrown) {
    if (!implemented && thrown instanceof EverylineError && thrown.code === "agent-missing") throw thrown;
    // What had passed was captured before the crash, so it is still sound.
    const error = await targetError(run, "agent-failed", thrown);
    for (const desk of desks) if (stateOf(desk) !== "passed") desk.error ??= error;
  } finally {
    for (const session of new Set([author, room.reviewer])) cost = addCosts(cost, await session.close());
  }
  return cost;
}

async function work(room: Room, request: TurnRequest, about: Desk[]): Promise<void> {
  const trees = room.desks.map(({ latest }) => latest.tree);
  const reply = await turn(room, room.author, request, about);
  // Words that were not written for one target must not carry one repository's affairs into another.
  const oneRepository =
    new Set([...room.run.plan.targets, ...room.run.plan.references].map((t) => t.repository)).size === 1;
  const accountOf = readAccounts(reply, request.kind === "implement" && oneRepository);
  for (const [i, desk] of room.desks.entries()) {
    const account = (about.includes(desk) || desk.latest.tree !== trees[i]) && accountOf(desk.job.target.directory);
    if (!account) continue;
    desk.account = head(oneLine(await room.run.mask(head(account.summary, 64_000))), 4000);
    desk.claimsChange = account.changed;
  }
}

/** One turn, with every folder captured after it: an agent may edit any of them in any kind of turn. */
async function turn(room: Room, session: Session, request: TurnRequest, about: Desk[]): Promise<string> {
  const { run } = room;
  if (run.runsCommands && request.kind !== "implement") {
    await each(room, room.desks, IO_CONCURRENCY, async (desk) => {
      desk.baseline = await disownEdits(desk.folder, desk.baseline, desk.latest);
    });
  }
  run.emit({ type: "turn-started", kind: request.kind, targets: about.map(({ job }) => lineOf(job.target)) });
  const reply = await session.turn(request);
  await each(room, room.desks, IO_CONCURRENCY, async (desk) => {
    desk.latest = await capture(desk.job.store, desk.folder, desk.baseline, desk.latest);
  });
  return reply;
}

async function judgeAll(room: Room): Promise<void> {
  const { run } = room;
  const concurrency = run.runsCommands ? run.options.concurrency : IO_CONCURRENCY;
  for (let reviews = 0; ; reviews++) {
    await each(room, inState(room, "unjudged"), concurrency, (desk) => judgeDesk(run, desk));
    const waiting = inState(room, "unreviewed");
    if (waiting.length === 0) return;
    if (reviews < MAX_REVIEWS) await reviewAll(room, waiting);
    else for (const desk of waiting) giveUp(desk, "The files changed in every review, so no final tree was reviewed.");
  }
}

async function reviewAll(room: Room, desks: Desk[]): Promise<void> {
  const requests = desks.map((desk) => ({ desk, subject: desk.job, tree: desk.latest.tree }));
  const verdicts = await review(requests, {
    name: room.reviewer === room.author ? "the agent that wrote the change" : "an independent reviewer",
    ask: (prompt) => turn(room, room.reviewer, { kind: "review", prompt }, desks),
  });
  for (const [i, { desk, tree }] of requests.entries()) {
    const verdict = verdicts[i];
    if (!verdict) {
      giveUp(desk, "The review's verdict was unreadable, and so was the second one.");
      continue;
    }
    const judgement = await withVerdict(desk.judgements.get(tree) ?? { results: [] }, "review", verdict, room.run.mask);
    desk.judgements.set(tree, judgement);
    judgement.results.slice(-1).forEach(announce(room.run, desk.job));
  }
}

function giveUp(desk: Desk, message: string): void {
  desk.error ??= { code: "review-rejected", message, retryable: true };
}

function inState({ desks }: Room, state: ReturnType<typeof stateOf>): Desk[] {
  return desks.filter((desk) => stateOf(desk) === state);
}

/** Runs a step for each desk that is not lost. A step that throws loses only its own desk. */
async function each({ run }: Room, desks: Desk[], concurrency: number, step: (desk: Desk) => Promise<void>) {
  const guarded = async (desk: Desk) => {
    try {
      if (!desk.error) await step(desk);
    } catch (error) {
      desk.error = await targetError(run, "git-failed", error);
    }
  };
  await pMap(desks, guarded, { concurrency });
  run.signal.throwIfAborted();
}
