import type { Confirm, Observation } from "../checks/check-runner.ts";
import { transcript } from "../checks/run-command.ts";
import type { Evidence, Verdict } from "./gate.ts";
import type { GateInput } from "./gate-input.ts";

/** Both a pass and a failure of `reproduce` are used as evidence, so both are repeated to rule out flakiness. */
export const PASS_OR_FAIL: Confirm = ["passed", "failed"];

/** The task's `reproduce` command fails on the base and passes on the tree. */
export async function reproduce({ task, runner, tree, baseTree }: GateInput): Promise<Verdict> {
  if (!task.reproduce) return { status: "not-run", summary: "The task has no reproduce command." };
  const before = await runner.observe(baseTree, task.reproduce, PASS_OR_FAIL);
  const after = await runner.observe(tree, task.reproduce, PASS_OR_FAIL);
  const runs: Evidence[] = [{ ...before.run, on: "base" }];
  if (tree !== baseTree) runs.push({ ...after.run, on: "change" });
  return { ...weigh(before, after, tree !== baseTree), runs };
}

function weigh(before: Observation, after: Observation, changed: boolean): Verdict {
  const fail = (code: string, summary: string): Verdict => ({
    status: "failed",
    code,
    summary,
    detail: transcript(after.run),
  });
  if (after.outcome === "failed") {
    const how = changed ? "still fails with the change" : "fails, and the line was left unchanged";
    return fail("still-affected", `The reproduce command ${how} (${after.run.ending}).`);
  }
  // A hang or a crash is not the bug. But where the check worked until the change, the change is what broke it.
  if (isBroken(after) && (before.outcome === "passed" || before.outcome === "failed")) {
    return fail(
      "check-broken",
      `The reproduce command ran on the base, but broke on the change (${after.run.ending}).`,
    );
  }
  const inconclusive = (why: string): Verdict => ({ status: "inconclusive", summary: `The reproduce command ${why}.` });
  const broken = [before, after].find(isBroken);
  if (broken) return inconclusive(`is broken (${broken.run.ending})`);
  if (before.outcome === "flaky" || after.outcome === "flaky")
    return inconclusive("is flaky: a repeat ended otherwise");
  if (before.outcome === "passed") return inconclusive("passes on the untouched base");
  return { status: "passed", summary: "The reproduce command fails before the change and passes after it." };
}

function isBroken({ outcome }: Observation): boolean {
  return outcome === "broken" || outcome === "unprepared";
}
