import { transcript } from "../checks/run-command.ts";
import type { Evidence, Verdict } from "./gate.ts";
import type { GateInput } from "./gate-input.ts";

/** The line's `setup` and `verify` pass on a clean checkout. */
export async function verify({ target, runner, tree, baseTree }: GateInput): Promise<Verdict> {
  const { setup, verify } = target.checks;
  const unverified: Verdict = { status: "not-run", summary: "The line has no verify command." };
  const command = verify ?? setup;
  if (!command) return unverified;

  const { outcome, run } = await runner.observe(tree, command);
  const runs: Evidence[] = [{ ...run, on: "change" }];
  if (outcome === "passed") return verify ? { status: "passed", summary: "Passes with the change.", runs } : unverified;

  const step = verify && outcome !== "unprepared" ? "verify" : "setup";
  const base = await runner.observe(baseTree, command);
  const failsOnBase = base.outcome !== "passed" && base.run.command === run.command;
  return {
    status: "failed",
    code: `${step}-failed`,
    summary:
      `The ${step} command fails on a clean checkout of the change (${run.ending}).` +
      (failsOnBase ? " It fails on the untouched base too." : ""),
    detail: transcript(run),
    runs: [{ ...base.run, on: "base" }, ...runs],
  };
}
