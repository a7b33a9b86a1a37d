import { isBroken } from "../checks/check-runner.ts";
import { isCode } from "../checks/programs.ts";
import type { FileChange } from "../ports/git-engine.ts";
import { editsToCheck } from "./check-edits.ts";
import type { Evidence } from "./gate.ts";
import type { Finding, GateInput } from "./gate-input.ts";
import { improvement, steadyImprovement } from "./improvement.ts";
import { isSeenToRun, MAX_SPOILT } from "./spoil.ts";

/**
 * Takes the fix away to see the change's tests fail. Both sides get the change's tests, scripts and runner settings, so
 * that they differ in nothing but the fix.
 */
export async function controlBreak(input: GateInput, command: string): Promise<Finding> {
  const { target, store, runner, tree, baseTree, changes } = input;
  const edits = await editsToCheck(input, command);
  const written = [...edits.tests, ...edits.scripts].filter(({ after }) => after);
  if (written.length === 0) return { status: "not-run", summary: "The change adds no tests." };
  if (edits.all.length === changes.length) return { status: "not-run", summary: "The change holds nothing but tests." };

  const isVerify = command === target.checks.verify;
  const baseIsGreen = isVerify && (await runner.observe(baseTree, command)).outcome === "passed";
  // On a green base, deletions stay out: taking a helper away can break its tests without showing any bug. On a red one
  // they go in, or deleting the test that fails would look like a fix.
  const laid = edits.all.filter(({ after }) => after || !baseIsGreen);
  const control = await store.overlay(baseTree, laid);

  const after = await runner.observe(tree, command);
  const onChange: Evidence = { ...after.run, on: "change" };
  if (!isVerify && after.outcome !== "passed") {
    return {
      status: "inconclusive",
      summary: `The new tests do not pass with the change (${after.run.ending}).`,
      runs: [onChange],
    };
  }
  const before = await runner.observe(control, command);
  const runs: Evidence[] = [{ ...before.run, on: "base with the new tests" }, onChange];
  const inconclusive = (summary: string): Finding => ({ status: "inconclusive", summary, runs });
  if (isBroken(before))
    return inconclusive(`The new tests could not be run without the change (${before.run.ending}).`);
  const first = improvement(before, after);
  if (!first && before.outcome === "passed")
    return inconclusive("The new tests pass without the change too, or are not run.");
  if (!first) return inconclusive("No test that fails without the change is seen to pass with it.");

  // The order is change, control, control, change, so that state outside the checkout cannot follow the sides.
  const beforeAgain = await runner.observe(control, command, `after ${tree}`);
  const afterAgain = await runner.observe(tree, command, "repeat");
  const fixed = steadyImprovement(first, improvement(beforeAgain, afterAgain));
  if (!fixed || afterAgain.outcome !== after.outcome)
    return inconclusive("The new tests are flaky: a repeat ended otherwise.");
  if (fixed.length === 0 && !(await failingFileIsRun(input, command, laid, written))) {
    return inconclusive("The test file that fails without the change is not seen to run with it.");
  }
  const summary =
    "Tests that the agent wrote or adapted fail without the change and pass with it. That shows that they notice the " +
    "change, not that they are about the bug.";
  return { status: "passed", level: "tested", summary, runs, tests: { fixed } };
}

/** With no test named, the control must also fail with only those of the files that are seen to run on the change. */
async function failingFileIsRun(input: GateInput, command: string, laid: FileChange[], written: FileChange[]) {
  const { store, runner, tree, baseTree } = input;
  const code = written.filter(({ path }) => isCode(path));
  const suspects = code.length > 0 ? code : written;
  const seen: FileChange[] = [];
  for (const change of suspects.slice(0, MAX_SPOILT)) {
    if (await isSeenToRun(input, tree, command, change.path)) seen.push(change);
  }
  if (seen.length === 0) return false;
  const control = await store.overlay(
    baseTree,
    laid.filter((change) => seen.includes(change) || !suspects.includes(change)),
  );
  return improvement(await runner.observe(control, command), await runner.observe(tree, command)) !== undefined;
}
