import { isBroken, type Observation } from "../checks/check-runner.ts";
import { isCode } from "../checks/programs.ts";
import { compareResults, NAME_SEPARATOR, testsThat } from "../checks/test-results.ts";

/** How runners name a failure that is no test's, where they do not use the name of its file or its suite. */
const NO_TEST = /" hook\b|uncaught|failed to run|(?:build|setup) failed/i;

const suiteOf = (name: string) => name.split(NAME_SEPARATOR, 1)[0]?.replace(/\.[A-Z]\w*$/, "");

/**
 * Whether a check went from red to green between two runs. It gives the tests that did, which is an empty list where
 * the runs do not name them. It gives nothing where no test is seen to pass in place of what failed.
 */
export function improvement(before: Observation, after: Observation): string[] | undefined {
  if (isBroken(before) || isBroken(after) || after.tests?.complete === false) return undefined;
  const { fixed, failuresGone, newlyFailing, newlyPassing } = compareResults(before.tests, after.tests);
  if (fixed.length > 0) return fixed;
  if (before.outcome !== "failed") return undefined;
  // A test that cannot even be loaded without the fix, or that crashes its runner, is not reported under its own name.
  const suites = new Set(newlyPassing.map(suiteOf));
  const standIns = failuresGone.filter((name) => isCode(name) || NO_TEST.test(name) || suites.has(suiteOf(name)));
  const wasCutShort = standIns.length > newlyFailing.length || !before.tests?.complete;
  if (wasCutShort && newlyPassing.length > 0) return [];
  return after.outcome === "passed" && testsThat("failed", before.tests).length === 0 ? [] : undefined;
}

/** The same, where it holds for two pairs of runs. */
export function steadyImprovement(first: string[] | undefined, second: string[] | undefined): string[] | undefined {
  if (!first || !second) return undefined;
  const again = new Set(second);
  const both = first.filter((name) => again.has(name));
  return both.length > 0 || first.length + second.length === 0 ? both : undefined;
}
