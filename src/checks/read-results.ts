import { printable } from "../text/plain.ts";
import { type TestCase, tally } from "./test-results.ts";

/** A run's results per test: from its JUnit files, or else from TAP in its output. The parsers load on first use. */
export async function readResults(output: string, junit: readonly Uint8Array[], cwd: string) {
  // Runners name a test file by its full path, which differs from one checkout to the next.
  const relative = (text: string) => text.replaceAll(`${cwd}/`, "");
  const text = printable(output);
  let parts: { cases: TestCase[]; complete: boolean }[] = [];
  if (junit.length > 0) {
    const { parseJunit } = await import("./junit.ts");
    parts = junit.map((file) => parseJunit(relative(new TextDecoder().decode(file))));
  } else if (/^(?:not )?ok\b/m.test(text)) {
    parts = (await import("./tap.ts")).parseTap(relative(text));
  }
  const cases = parts.flatMap((part) => part.cases);
  return cases.length > 0
    ? tally(
        cases,
        parts.every(({ complete }) => complete),
      )
    : undefined;
}
