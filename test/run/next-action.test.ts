import { createTask, planRun } from "everyline";
import { expect, test } from "vitest";
import { writeBody } from "../../src/records/body.ts";
import { keyOf } from "../../src/records/trailers.ts";
import { nextAction } from "../../src/run/remote/next-action.ts";
import { markOf } from "../../src/text/digest.ts";

const repositories = [{ id: "acme/widgets", defaultBranch: "2.x" }];
const input = { id: "fix-1", title: "Fix", spec: "Now.", repository: "acme/widgets" };
const { task, targets } = planRun(createTask(input, repositories), repositories);
const [BASE, TIP, SOURCE, OTHER] = ["a", "b", "c", "d"].map((digit) => digit.repeat(40));
const [EARLIER, NOW, LATER] = ["Earlier.", "Now.", "Later."].map(markOf);

const line = targets[0];
const newLine = { ...line, createFrom: "1.x" };
const withFeedback = { ...line, feedback: ["Rename it."] };

const commitFor = (spec, more = {}) => ({ trailers: { spec, feedback: [], reviewedTree: "t", ...more }, message: "" });
const ours = (...work) => ({ base: BASE, tip: TIP, history: { work, mergeBase: BASE } });

function pull(state, { spec = NOW, done = [spec], commit = TIP, ...more } = {}) {
  const record = {
    v: 1,
    commit,
    proven: true,
    rules: 2,
    base: BASE,
    spec,
    done,
    title: "",
    work: keyOf(commitFor(spec).trailers),
    ...more,
  };
  const body = writeBody({ before: "", record, notice: "", report: "", lines: "", after: "" });
  return { pullRequest: { state, body, base: "2.x", url: "https://git.test/1", headCommit: TIP } };
}

test.each([
  ["nothing but the line", "implement", { base: BASE }],
  ["a deleted line", "branch-missing", { ...pull("open", { commit: OTHER }), tip: TIP }],
  ["an open pull request that is up to date", "opened", { ...pull("open"), base: BASE, tip: TIP }],
  ["a person's commit on top of it", "opened", { ...pull("open", { commit: OTHER }), ...ours(commitFor(NOW)) }],
  ["a claim from the first rules", "describe", { ...pull("open", { rules: undefined }), ...ours(commitFor(NOW)) }],
  ["a line that has moved", "opened", { ...pull("open", { base: OTHER }), ...ours(commitFor(NOW)) }],
  [
    "a line that now conflicts",
    "revise",
    { ...pull("open"), base: OTHER, tip: TIP, history: { work: [commitFor(NOW)], mergeBase: BASE, conflicts: true } },
  ],
  [
    "a base that a person changed",
    "base-changed",
    { pullRequest: { ...pull("open").pullRequest, base: "3.x" }, tip: TIP },
  ],
  ["a merged pull request", "merged", { ...pull("merged"), base: BASE }],
  ["feedback on a merged one", "already-merged", { ...pull("merged"), base: BASE, target: withFeedback }],
  [
    "feedback that only the merged commit records",
    "merged",
    {
      ...pull("merged"),
      target: withFeedback,
      merged: [commitFor(NOW, { feedback: [markOf("Rename it.")] }).trailers],
    },
  ],
  ["a closed pull request", "pull-request-closed", { ...pull("closed"), base: BASE, tip: TIP }],
  ["an open one with no branch", "pull-request-closed", { ...pull("open"), base: BASE }],
  ["pushed work with no pull request", "describe", ours(commitFor(NOW))],
  [
    "a revision that the body does not know of",
    "describe",
    { ...pull("open", { spec: EARLIER, commit: OTHER }), ...ours(commitFor(NOW), commitFor(EARLIER)) },
  ],
  ["work for an earlier specification", "revise", { ...pull("open", { spec: EARLIER }), ...ours(commitFor(EARLIER)) }],
  ["new feedback", "revise", { ...pull("open"), ...ours(commitFor(NOW)), target: withFeedback }],
  [
    "work for a later specification",
    "opened",
    { ...pull("open", { spec: LATER, done: [NOW, LATER], commit: OTHER }), ...ours(commitFor(LATER), commitFor(NOW)) },
  ],
  [
    "new feedback on a replaced specification",
    "superseded",
    { ...ours(commitFor(LATER, { supersedes: [NOW] })), target: withFeedback },
  ],
  ["a work branch with none of the task's commits", "work-branch-taken", ours()],
  ["a new line that is not there yet", "start-line", { target: newLine, source: SOURCE }],
  [
    "a marker with no line",
    "start-line",
    { target: newLine, source: SOURCE, tip: TIP, history: { work: [], forkPoint: TIP } },
  ],
  [
    "a new line with its marker",
    "implement",
    { target: newLine, base: TIP, tip: TIP, history: { work: [], mergeBase: TIP } },
  ],
  ["a new line that someone else made", "refuse-line", { target: newLine, base: BASE, source: SOURCE }],
  [
    "a person's commit on the marker",
    "work-branch-taken",
    { target: newLine, base: BASE, tip: TIP, history: { work: [], mergeBase: BASE, forkPoint: BASE } },
  ],
])("%s gives %s", (_, expected, state) => {
  const next = nextAction(task, { target: line, ...state });
  expect(next.outcome?.error?.code ?? next.outcome?.status ?? next.action).toBe(expected);
});

test("a specification that another line has replaced is not carried out on this one", () => {
  const state = { target: line, ...pull("open", { spec: LATER }), ...ours(commitFor(LATER)) };
  expect(nextAction(task, state).action).toBe("revise");
  expect(nextAction(task, state, [LATER]).action).toBe("none");
});

test("a body from before the task became confidential is written again", () => {
  const state = { target: line, ...pull("open"), ...ours(commitFor(NOW)) };
  expect(nextAction({ ...task, confidential: true }, state).action).toBe("describe");
});
