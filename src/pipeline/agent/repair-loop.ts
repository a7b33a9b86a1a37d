import { caughtTheBug } from "../../gates/proof.ts";
import type { TurnRequest } from "../../ports/agent-driver.ts";
import { IO_CONCURRENCY } from "../batch.ts";
import type { Context } from "../context.ts";
import { isUntouched } from "../job.ts";
import { type JudgeContext, judgeTree } from "../judge.ts";
import { failed } from "../outcome.ts";
import { repairPrompt } from "./prompts.ts";
import { withAccounts } from "./read-accounts.ts";
import { reviewTurn, withoutVerdict } from "./review-turn.ts";
import type { Session } from "./session.ts";
import { type TurnContext, takeTurn } from "./take-turn.ts";
import {
  inPhase,
  judgementOf,
  loseUnfinished,
  phaseOf,
  questionsFor,
  type States,
  type TargetState,
  updateEach,
  versionOf,
  withJudgement,
} from "./target-state.ts";
export type AgentContext = TurnContext & JudgeContext & Pick<Context, "concurrency" | "repairRounds" | "turnTimeout">;

export interface Conversation {
  author: Session;
  reviewer: Session;
  /** Who reviews, as the pull request will say it. */
  reviewerName: string;
  spansRepositories: boolean;
  /** Whether `reproduce` has gone from failing to passing on a line that this session does not work on. */
  bugCaught: boolean;
  /** Sees each reply of the author's. By giving a reason, it ends the session before any gate runs. */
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
  for (let roundsLeft = context.repairRounds; ; ) {
    const turn = await takeTurn(context, conversation.author, states, request);
    if (turn.reply === undefined) return turn;
    const stopped = await conversation.readReply?.(turn.reply);
    if (stopped) return { states: loseUnfinished(turn.states, failed("agent-failed", stopped).error), stopped };

    const others = states.filter((state) => !request.about.some(({ job }) => job === state.job));
    states = await withAccounts(context.secrets, turn.states, turn.reply, {
      isAside: ({ job, latest }) => others.some((old) => old.job === job && old.latest.tree === latest.tree),
      // Words that were not written for one target must not carry one repository's affairs into another.
      plainWillDo: request.kind === "implement" && !conversation.spansRepositories,
    });
    states = await judgeAndReview(context, conversation, states, roundsLeft > 0);

    const failing = roundsLeft > 0 ? inPhase(states, "failing") : [];
    const about = states.filter((state) => failing.includes(state) || phaseOf(state) === "questioned");
    if (about.length === 0) return { states };
    if (failing.length > 0) roundsLeft--;
    request = { kind: "repair", prompt: repairPrompt(about), about };
    states = states.map((state) => (about.includes(state) ? markAsked(state) : state));
  }
}

function markAsked(state: TargetState): TargetState {
  return { ...state, asked: [...state.asked, ...questionsFor(state).map(({ topic }) => topic)] };
}

/** How often in a row a review may end with changed files before its targets are given up. */
const MAX_REVIEWS = 3;

/** A review may change files, so the gates and the review alternate until every tree has had both. */
async function judgeAndReview(context: AgentContext, conversation: Conversation, initial: States, mayRepair: boolean) {
  const judge = async (state: TargetState) => {
    if (phaseOf(state) !== "unjudged") return state;
    return withJudgement(
      state,
      versionOf(state),
      await judgeTree(context, state.job, state.latest.tree, state.account.test),
    );
  };
  let states = initial;
  for (let reviews = 0; ; reviews++) {
    states = await updateEach(context, states, judge, context.runsCommands ? context.concurrency : IO_CONCURRENCY);
    const bugCaught = conversation.bugCaught || states.some((state) => caughtTheBug(judgementOf(state)?.results));
    states = states.map((state) => ({ ...state, unaffected: bugCaught && state.before?.outcome === "passed" }));

    const waiting = inPhase(states, "unreviewed");
    // Lines that were left alone can wait for the review that follows a repair, which may prove them unaffected.
    const canWait = mayRepair && inPhase(states, "failing").length > 0;
    const isDue = waiting.some(({ job, latest }) => !canWait || !isUntouched(job, latest.tree));
    // Questions go first, so that one review turn serves all lines.
    if (!isDue || inPhase(states, "questioned").length > 0) return states;
    if (reviews === MAX_REVIEWS) {
      const why = "The files changed in every review, so no final tree was reviewed.";
      return states.map((state) => (waiting.includes(state) ? withoutVerdict(state, why) : state));
    }
    states = await reviewTurn(context, conversation, states);
  }
}
