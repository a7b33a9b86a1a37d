import type { Observation } from "../checks/check-runner.ts";
import { transcript } from "../checks/run-command.ts";
import { compareResults, underEarlierNames } from "../checks/test-results.ts";
import { count, fenced, tail } from "../text/plain.ts";
import { type CheckEdits, editsToCheck, namedInEditedFiles } from "./check-edits.ts";
import type { Evidence } from "./gate.ts";
import type { Finding, GateInput } from "./gate-input.ts";
import { lostTestFiles, unexplained } from "./lost-tests.ts";

/** The line's `setup` and `verify` pass on a clean checkout. Where the base already fails, the change breaks nothing more. */
export async function verify(input: GateInput): Promise<Finding> {
  const { target, runner, tree, baseTree } = input;
  const { install, setup, verify: command } = target.checks;
  const edits = await editsToCheck(input, command ?? "");
  const edited = edits.all.flatMap(({ path, before }) => (before ? path : []));
  const unverified: Finding = { status: "not-run", summary: "The line has no verify command.", tests: { edited } };
  const first = command ?? setup ?? install;
  if (!first) return unverified;

  const seen = await runner.observe(tree, first);
  if (!command && seen.outcome === "passed") return unverified;
  const base = await runner.observe(baseTree, first);
  const change =
    base.tests && seen.tests
      ? { ...seen, tests: underEarlierNames(base.tests, seen.tests, await namedInEditedFiles(input, edits)) }
      : seen;
  const runs: Evidence[] = [
    { ...base.run, on: "base" },
    { ...change.run, on: "change" },
  ];
  const failure =
    command && change.outcome !== "unprepared"
      ? await whyItFails(input, base, change, edits)
      : setupFailure(change.run.command === install ? "install" : "setup", base, change);
  if (failure) return { status: "failed", code: "verify-failed", detail: transcript(change.run), runs, ...failure };

  const { lost, stillFailing: failing } = compareResults(base.tests, change.tests);
  const tests = { edited, failing, lost: base.tests ? lost : await lostTestFiles(input, first, edits, base) };
  if (change.outcome === "passed" && failing.length === 0)
    return { status: "passed", summary: "Passes with the change.", runs, tests };
  const summary = `${count(failing.length, "test")} failed on the base and with the change. The change makes no other test fail.`;
  return { status: "inconclusive", summary, runs, tests };
}

type Failure = Pick<Finding, "summary" | "code" | "detail" | "question">;

function setupFailure(name: string, base: Observation, { run }: Observation): Failure {
  const onBase =
    base.outcome !== "passed" && base.run.command === run.command ? " It fails on the untouched base too." : "";
  return {
    code: "setup-failed",
    summary: `The ${name} command fails on a clean checkout of the change (${run.ending}).${onBase}`,
  };
}

async function whyItFails(
  input: GateInput,
  base: Observation,
  change: Observation,
  edits: CheckEdits,
): Promise<Failure | undefined> {
  const fails = `The verify command fails on a clean checkout of the change (${change.run.ending}).`;
  const { newlyFailing, stillFailing, vanished } = compareResults(base.tests, change.tests);
  const naming = (summary: string, names: string[]) => ({
    summary,
    detail: [...names.slice(0, 50), "", tail(transcript(change.run), 6000)].join("\n"),
  });

  if (
    base.tests?.complete &&
    !change.tests?.complete &&
    (change.tests || change.outcome !== "passed" || edits.all.length === 0)
  ) {
    return {
      summary: `With the change, the verify command stops before its tests have finished (${change.run.ending}).`,
    };
  }
  if (base.tests && newlyFailing.length > 0) {
    return naming(
      `The verify command has ${count(newlyFailing.length, "failing test")} that the base does not have.`,
      newlyFailing,
    );
  }
  if (change.outcome === "passed") return undefined;
  if (base.outcome === "passed") return { summary: fails };

  // Both sides fail. They can be compared only if the failure is that of named tests, and every test has had its turn.
  if (change.outcome === "failed" && change.tests?.complete && stillFailing.length > 0) {
    const hidden = await unexplained(input, vanished, edits);
    if (hidden.length === 0) return undefined;
    return naming(
      `With the change, the verify command no longer reports ${count(hidden.length, "test")} that passed on the base.`,
      hidden,
    );
  }
  return {
    summary:
      `${fails} It fails on the untouched base too, and the two cannot be compared test by test. ` +
      "Have it print TAP, or write JUnit files and name them in checks.results, or give this line a verify command that passes.",
    question:
      "The verify command fails with your change, as it did before you began. Is that failure part of this task? If it " +
      `is, fix it. If it is not, change nothing and say so.\n\n${fenced(tail(transcript(change.run), 6000))}`,
  };
}
