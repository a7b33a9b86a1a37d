import type { TurnRequest } from "../../ports/agent-driver.ts";
import { head, oneLine } from "../../text/plain.ts";
import { IO_CONCURRENCY } from "../batch.ts";
import type { Context } from "../context.ts";
import { type JudgeContext, judgeTree } from "../judge.ts";
import { failed } from "../outcome.ts";
import { readAccounts, repairPrompt } from "./prompts.ts";
import { reviewTurn, withoutVerdict } from "./review-turn.ts";
import type { Session } from "./session.ts";
import { type TurnContext, takeTurn } from "./take-turn.ts";
import { loseUnfinished, phaseOf, type States, type TargetState, updateEach, withJudgement } from "./target-state.ts";
export type AgentContext = TurnContext & JudgeContext & Pick<Context, "concurrency" | "repairRounds" | "turnTimeout">;

export interface Conversation {
  author: Session;
  /** The author's own session, where there is no separate reviewer. */
  reviewer: Session;
  spansRepositories: boolean;
  /** Sees each reply of the author's but a review. By giving a reason, it ends the session before any gate runs. */
  readReply?(reply: string): Promise<string | undefined>;
}

/** Implement, judge, and repair what failed, until all has passed or the rounds are used up. */
export async function repairLoop(
  context: AgentContext,
  conversation: Conversation,
  initial: States,
  prompt: string,
): Promise<{ states: States; stopped?: string }> {
  let states = initial;
  let request: TurnRequest & { about: States } = { kind: "implement", prompt, about: states };
  for (let round = 0; ; round++) {
    const turn = await takeTurn(context, conversation.author, states, request);
    if (turn.reply === undefined) return turn;
    const stopped = await conversation.readReply?.(turn.reply);
    if (stopped) return { states: loseUnfinished(turn.states, failed("agent-failed", stopped).error), stopped };

    // Words that were not written for one target must not carry one repository's affairs into another.
    const accountOf = readAccounts(turn.reply, request.kind === "implement" && !conversation.spansRepositories);
    // A target keeps its account if the turn was not about it and left its tree as it was.
    const others = states.filter((state) => !request.about.includes(state));
    const isAside = ({ job, latest }: TargetState) =>
      others.some((old) => old.job === job && old.latest.tree === latest.tree);
    const accounted = turn.states.map((state) => (isAside(state) ? state : withAccount(context, state, accountOf)));
    states = await judgeAndReview(context, conversation, await Promise.all(accounted));

    const failing = states.filter((state) => phaseOf(state) === "failing");
    if (failing.length === 0 || round === context.repairRounds) return { states };
    request = { kind: "repair", prompt: repairPrompt(failing), about: failing };
  }
}

async function withAccount({ secrets }: AgentContext, state: TargetState, accountOf: ReturnType<typeof readAccounts>) {
  const entry = accountOf(state.job.target.directory);
  if (!entry) return state;
  const account = head(oneLine(await secrets.mask(head(entry.summary, 64_000))), 4000);
  return { ...state, account, claimsChange: entry.changed };
}

/** How often in a row a review may end with changed files before its targets are given up. */
const MAX_REVIEWS = 3;

/** A review may change files, so the gates and the review alternate until every tree has had both. */
async function judgeAndReview(context: AgentContext, conversation: Conversation, initial: States): Promise<States> {
  const judge = async (state: TargetState) =>
    phaseOf(state) === "unjudged"
      ? withJudgement(state, state.latest.tree, await judgeTree(context, state.job, state.latest.tree))
      : state;
  let states = initial;
  for (let reviews = 0; ; reviews++) {
    states = await updateEach(context, states, judge, context.runsCommands ? context.concurrency : IO_CONCURRENCY);
    if (!states.some((state) => phaseOf(state) === "unreviewed")) return states;
    if (reviews === MAX_REVIEWS) {
      const why = "The files changed in every review, so no final tree was reviewed.";
      return states.map((state) => (phaseOf(state) === "unreviewed" ? withoutVerdict(state, why) : state));
    }
    states = await reviewTurn(context, conversation, states);
  }
}
