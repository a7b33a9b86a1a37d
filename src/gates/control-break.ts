import picomatch from "picomatch/posix.js";
import type { Verdict } from "./gate.ts";
import type { GateInput } from "./gate-input.ts";

/** The change's own tests fail when they are laid over the base without the rest of it. */
export async function controlBreak({ target, store, runner, tree, baseTree, changes }: GateInput): Promise<Verdict> {
  const { verify } = target.checks;
  if (!verify) return { status: "not-run", summary: "The line has no verify command to run new tests with." };

  const isTest = picomatch(target.policy.testPaths, { dot: true });
  // Deletions stay out: taking a helper away can break the base's tests without showing any bug.
  const tests = changes.filter(({ path, after }) => after && isTest(path));
  if (tests.length === 0) return { status: "not-run", summary: "The change adds no tests." };
  const testsOnly = await store.overlay(baseTree, tests);
  if (testsOnly === tree) return { status: "not-run", summary: "The change holds nothing but tests." };

  const { outcome, run } = await runner.observe(testsOnly, verify, ["failed"]);
  const runs: Verdict["runs"] = [{ ...run, on: "base with the new tests" }];
  const inconclusive = (summary: string): Verdict => ({ status: "inconclusive", summary, runs });
  if (outcome === "passed") return inconclusive("The new tests pass without the change too.");
  if (outcome === "flaky") return inconclusive("The new tests are flaky without the change.");
  if (outcome !== "failed") return inconclusive(`The new tests could not be run without the change (${run.ending}).`);

  const base = await runner.observe(baseTree, verify);
  runs.unshift({ ...base.run, on: "base" });
  if (base.outcome !== "passed")
    return inconclusive("The verify command fails on the base even without the new tests.");
  return { status: "passed", summary: "The new tests fail without the change.", runs };
}
