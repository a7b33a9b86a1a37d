export type TestStatus = "passed" | "failed" | "skipped";

export interface TestCase {
  /** The names of its suites, and then its own. */
  path: string[];
  status: TestStatus;
}

/** What a test runner said of each test in one run. */
export interface TestResults {
  /** By full name. Runners allow several tests of one name, so each status is counted. */
  tests: ReadonlyMap<string, Record<TestStatus, number>>;
  /** False where the runner stopped before its end, so that tests may be missing. */
  complete: boolean;
}

export const NAME_SEPARATOR = " › ";
const NONE = { passed: 0, failed: 0, skipped: 0 };

export function tally(cases: readonly TestCase[], complete: boolean): TestResults {
  const tests = new Map<string, Record<TestStatus, number>>();
  for (const { path, status } of cases) {
    const name = path.filter(Boolean).join(NAME_SEPARATOR) || "(unnamed)";
    const counts = tests.get(name) ?? NONE;
    tests.set(name, { ...counts, [status]: counts[status] + 1 });
  }
  return { tests, complete };
}

export function testsThat(status: TestStatus, results?: TestResults): string[] {
  return [...(results?.tests ?? [])].flatMap(([name, counts]) => (counts[status] > 0 ? name : []));
}

/**
 * The later results, with the earlier name for each test whose name differs only in its numbers, such as a port or a
 * duration. `isGone` tells the tests that were really removed.
 */
export function underEarlierNames(before: TestResults, after: TestResults, isGone: (name: string) => boolean) {
  const shapeOf = (name: string) => name.replace(/\d+/g, "0");
  const missing = new Map<string, string[]>();
  for (const name of [...before.tests.keys()].reverse()) {
    if (after.tests.has(name) || isGone(name)) continue;
    const alike = missing.get(shapeOf(name)) ?? [];
    alike.push(name);
    missing.set(shapeOf(name), alike);
  }
  const earlier = (name: string) => (!before.tests.has(name) && missing.get(shapeOf(name))?.pop()) || name;
  return { ...after, tests: new Map([...after.tests].map(([name, counts]) => [earlier(name), counts])) };
}

/** What became of each test between two runs. A run with no results counts as one with no tests. */
export function compareResults(before?: TestResults, after?: TestResults) {
  const names = [...new Set([...(before?.tests.keys() ?? []), ...(after?.tests.keys() ?? [])])];
  const where = (holds: (was: typeof NONE, is: typeof NONE) => boolean) =>
    names.filter((name) => holds(before?.tests.get(name) ?? NONE, after?.tests.get(name) ?? NONE));
  return {
    fixed: where((was, is) => is.failed < was.failed && is.passed > was.passed),
    newlyFailing: where((was, is) => is.failed > was.failed),
    stillFailing: where((was, is) => is.failed > 0 && is.failed <= was.failed),
    /** Passed before, and is now gone or skipped. */
    lost: where((was, is) => is.passed < was.passed && is.failed <= was.failed),
    /** Passed before, and is now not even reported as skipped. */
    vanished: where(
      (was, is) => is.passed + is.failed + is.skipped < was.passed + was.failed + was.skipped && was.passed > is.passed,
    ),
    /** Failed before, and is no longer reported. A file that could not be loaded looks like this once it loads. */
    failuresGone: where((was, is) => was.failed > 0 && is === NONE),
    newlyPassing: where((was, is) => was === NONE && is.passed > 0),
  };
}
