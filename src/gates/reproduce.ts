import { isBroken, type Observation, observeTwice } from "../checks/check-runner.ts";
import { transcript } from "../checks/run-command.ts";
import { compareResults } from "../checks/test-results.ts";
import { editsToCheck, withoutCheckEdits } from "./check-edits.ts";
import type { Evidence, GateResult } from "./gate.ts";
import type { Finding, GateInput } from "./gate-input.ts";
import { improvement } from "./improvement.ts";
import { editsInlineTests } from "./inline-tests.ts";
import { hidesAFailure } from "./lost-tests.ts";

/** The task's `reproduce` command fails on the base and passes on the tree, and the change has not altered it. */
export async function reproduce(input: GateInput, earlier: readonly GateResult[]): Promise<Finding> {
  const { task, runner, tree, baseTree } = input;
  const command = task.reproduce;
  if (!command) return { status: "not-run", summary: "The task has no reproduce command." };
  const before = await observeTwice(runner, baseTree, command);
  const after = await observeTwice(runner, tree, command);
  const runs: Evidence[] = [{ ...before.run, on: "base" }];
  if (tree !== baseTree) runs.push({ ...after.run, on: "change" });

  const failure = whyItFails(before, after, tree !== baseTree);
  if (failure) return { status: "failed", ...failure, detail: transcript(after.run), runs };
  const doubt = whyItShowsNothing(before, after) ?? (await whyItIsNoProof(input, command, earlier));
  if (doubt) return { status: "inconclusive", summary: `The reproduce command ${doubt}.`, runs };
  const summary = "The reproduce command fails before the change and passes after it.";
  return {
    status: "passed",
    level: "proven",
    summary,
    runs,
    tests: { fixed: compareResults(before.tests, after.tests).fixed },
  };
}

function whyItFails(before: Observation, after: Observation, changed: boolean) {
  if (after.outcome === "failed") {
    const how = changed ? "still fails with the change" : "fails, and the line was left unchanged";
    return { code: "still-affected", summary: `The reproduce command ${how} (${after.run.ending}).` };
  }
  // A hang or a crash is not the bug. But where the check worked until the change, the change is what broke it.
  if (!isBroken(after) || isBroken(before) || before.outcome === "flaky") return undefined;
  const summary = `The reproduce command ran on the base, but broke on the change (${after.run.ending}).`;
  return { code: "check-broken", summary };
}

function whyItShowsNothing(before: Observation, after: Observation): string | undefined {
  const broken = [before, after].find(isBroken);
  if (broken) return `is broken (${broken.run.ending})`;
  if (before.outcome === "flaky" || after.outcome === "flaky") return "is flaky: a repeat ended otherwise";
  if (before.outcome === "passed") return "passes on the untouched base";
  return improvement(before, after) ? undefined : "no longer runs the tests that failed";
}

async function whyItIsNoProof(input: GateInput, command: string, earlier: readonly GateResult[]) {
  const { runner, tree, baseTree } = input;
  const edits = await editsToCheck(input, command);
  if (edits.altersScript) return "runs a script that the change edits";
  if (/\b(?:\w+ test|\w+test)\b/.test(command) && (await editsInlineTests(input))) {
    return "may run a test that the change edits inside a source file";
  }
  // Edits to tests and scripts are taken away below. This is for a list of tests to skip that lies elsewhere.
  if (edits.all.length === 0 && (await hidesAFailure(input, earlier)))
    return "may run a test that the change switches off";
  // The agent has worked since the base last ran, and may have repaired something outside the checkout.
  if ((await runner.observe(baseTree, command, `after ${tree}`)).outcome !== "failed") {
    return "no longer fails on the untouched base, so something other than the change made it pass";
  }
  if (edits.all.length === 0) return undefined;
  // Even a script outside the checkout may run the tests inside it.
  const unaltered = await runner.observe(await withoutCheckEdits(input, edits), command);
  return unaltered.outcome === "passed" ? undefined : "passes only with the change's edits to tests";
}
