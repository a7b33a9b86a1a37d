import { observeTwice } from "../checks/check-runner.ts";
import { transcript } from "../checks/run-command.ts";
import { count, fenced, tail } from "../text/plain.ts";
import { editsToCheck, isTestIn, withoutCheckEdits } from "./check-edits.ts";
import { controlBreak } from "./control-break.ts";
import type { Evidence, GateResult } from "./gate.ts";
import type { Finding, GateInput } from "./gate-input.ts";
import { improvement, steadyImprovement } from "./improvement.ts";
import { editsInlineTests } from "./inline-tests.ts";
import { hidesAFailure, lostTestFiles } from "./lost-tests.ts";
import { levelOf } from "./proof.ts";

/** Looks for evidence in the line's tests, where `reproduce` has given none: first its own, and then the agent's. */
export async function tests(input: GateInput, earlier: readonly GateResult[]): Promise<Finding> {
  const { task, target, runner, tree, test } = input;
  if (levelOf(earlier)) return { status: "not-run", summary: "Not needed: the reproduce command proves the change." };
  if (task.reproduce && (await observeTwice(runner, tree, task.reproduce)).outcome !== "passed") {
    return { status: "not-run", summary: "No test counts while the reproduce command does not pass every time." };
  }
  const { verify } = target.checks;
  if (await hidesAFailure(input, earlier)) {
    return {
      status: "inconclusive",
      summary: "The verify command fails on the base, and the change stops running some of its tests.",
    };
  }
  const repaired = verify && (await repairsVerify(input, verify));
  if (repaired) return repaired;

  // An edited `reproduce` is one more test that the agent has adapted.
  const adapted = task.reproduce && (await editsToCheck(input, task.reproduce)).scripts.length > 0 && task.reproduce;
  const verdicts: Finding[] = [];
  for (const command of new Set([test, verify, adapted].flatMap((command) => command || []))) {
    const verdict = await controlBreak(input, command);
    if (verdict.level) return verdict;
    verdicts.push(verdict);
  }
  const noCommand: Finding = { status: "not-run", summary: "The line has no verify command to run new tests with." };
  const verdict = verdicts.find(({ status }) => status === "inconclusive") ?? verdicts[0] ?? noCommand;
  const isTest = isTestIn(target);
  const written = input.changes.filter(({ path, after }) => after && isTest(path));
  const couldEarnIt = verify && (test || written.length > 0) && written.length < input.changes.length;
  return couldEarnIt ? { ...verdict, question: advice(verdict) } : verdict;
}

function advice({ summary, runs = [] }: Finding): string {
  return [
    `Your change has tests, but they give no evidence. ${summary}`,
    ...runs.slice(-2).map((run) => `On the ${run.on}:\n\n${fenced(tail(transcript(run), 1500))}`),
    'A test counts if it is seen to fail without your fix and to pass with it. If the verify command does not run your test, give a command that does as "test" in your reply. If the test cannot tell the two apart, improve it. If no test can show this change, say so and change nothing.',
  ].join("\n\n");
}

/** The line's own tests fail on the base and pass with the change, which edits none of them. */
async function repairsVerify(input: GateInput, command: string): Promise<Finding | undefined> {
  const { runner, tree, baseTree } = input;
  const before = await runner.observe(baseTree, command);
  const after = await runner.observe(tree, command);
  const first = improvement(before, after);
  if (!first) return undefined;
  const edits = await editsToCheck(input, command);
  if (edits.all.length > edits.tests.filter(({ before }) => !before).length) return undefined;
  if (await editsInlineTests(input)) return undefined;

  // Tests that the change adds are left out of the repeat, so that none of them can be what makes it pass. The base
  // runs last, in case the agent has repaired something outside the checkout.
  const again = await runner.observe(await withoutCheckEdits(input, edits), command, "repeat");
  const fixed = steadyImprovement(first, improvement(await runner.observe(baseTree, command, `after ${tree}`), again));
  if (!fixed) return undefined;
  // A test file that crashed its runner is missing from the results, whether it was repaired or switched off.
  if (before.tests && fixed.length === 0 && (await lostTestFiles(input, command, edits, before)).length > 0) {
    return undefined;
  }
  const what =
    after.outcome === "passed"
      ? "The verify command fails before the change and passes"
      : `${count(fixed.length, "test")} of the line's own failed before the change and passed`;
  const runs: Evidence[] = [
    { ...before.run, on: "base" },
    { ...after.run, on: "change" },
  ];
  return {
    status: "passed",
    level: "proven",
    summary: `${what} after it, with no test or script edited.`,
    runs,
    tests: { fixed },
  };
}
