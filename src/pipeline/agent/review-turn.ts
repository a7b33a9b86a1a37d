import { withVerdict } from "../../gates/judge.ts";
import { readVerdicts, reviewPrompt } from "../../gates/review.ts";
import { announce } from "../judge.ts";
import { crashed } from "../outcome.ts";
import type { Session } from "./session.ts";
import { type TurnContext, takeTurn } from "./take-turn.ts";
import { loseUnfinished, phaseOf, type States, type TargetState, updateEach, withJudgement } from "./target-state.ts";
/** Has every tree that awaits a review reviewed in one turn. A verdict that cannot be read is asked for once more. */
export async function reviewTurn(
  context: TurnContext,
  { author, reviewer }: { author: Session; reviewer: Session },
  initial: States,
): Promise<States> {
  const name = reviewer === author ? "the agent that wrote the change" : "an independent reviewer";
  let states = initial;
  // These hold the trees that are under review. The folders may move on while it lasts.
  let waiting = states.filter((state) => phaseOf(state) === "unreviewed");

  for (const preface of ["", "Your verdict could not be read. Give it again.\n\n"]) {
    const requests = waiting.map(({ job, latest }) => ({ subject: job, tree: latest.tree }));
    let prompt: string;
    try {
      prompt = preface + (await reviewPrompt(requests, context.secrets));
    } catch (thrown) {
      return loseUnfinished(states, (await crashed(context, "git-failed", thrown)).error);
    }
    const turn = await takeTurn(context, reviewer, states, { kind: "review", prompt, about: waiting });
    if (turn.reply === undefined) return turn.states;

    const verdicts = readVerdicts(turn.reply, name);
    const addVerdict = async (state: TargetState) => {
      const tree = waiting.find(({ job }) => job === state.job)?.latest.tree;
      const verdict = verdicts.get(state.job.target.directory);
      if (!tree || !verdict) return state;
      const earlier = state.judgements.get(tree) ?? { results: [] };
      const judgement = await withVerdict(earlier, "review", verdict, context.secrets);
      judgement.results.slice(-1).forEach(announce(context, state.job));
      return withJudgement(state, tree, judgement);
    };
    states = await updateEach(context, turn.states, addVerdict);
    waiting = waiting.filter(({ job }) => !verdicts.has(job.target.directory));
    if (waiting.length === 0) return states;
  }
  const why = "The review's verdict was unreadable, and so was the second one.";
  return states.map((state) => (waiting.some(({ job }) => job === state.job) ? withoutVerdict(state, why) : state));
}

export function withoutVerdict(state: TargetState, message: string): TargetState {
  return { ...state, error: state.error ?? { code: "review-rejected", message, retryable: true } };
}
