import { Parser, type Result } from "tap-parser";
import type { TestCase } from "./test-results.ts";

/** The tests in each TAP stream of a command's output. A command may run several programs that each print one. */
export function parseTap(output: string): { cases: TestCase[]; complete: boolean }[] {
  return splitStreams(output).flatMap((stream) => {
    // Where the runner numbers its tests, any other line that starts with "ok" is something that a test printed.
    const isNumbered = stream.some((line) => NUMBERED_POINT.test(line));
    const lines = stream.filter((line) => !isNumbered || !POINT.test(line) || NUMBERED_POINT.test(line));
    const points = lines.filter((line) => POINT.test(line));
    const plan = lines.find((line) => PLAN.test(line));
    // `go test` also prints lines that start with "ok". A stream that starts past its first test has been cut.
    const isTap = plan !== undefined || lines.some((line) => VERSION.test(line));
    if (!isTap || Number(points[0]?.match(/^(?:not )?ok (\d+)/)?.[1]) > 1) return [];

    const parser = new Parser();
    const cases = collect(parser, hasHeadings(lines));
    for (const line of withoutDiagnostics(lines)) parser.write(`${line}\n`);
    parser.end();
    return { cases, complete: !parser.bailedOut && Number(plan?.match(PLAN)?.[1]) === points.length };
  });
}

const VERSION = /^TAP version \d+$/i;
const PLAN = /^1\.\.(\d+)(?:\s|$)/;
const POINT = /^(?:not )?ok(?: |$)/;
const NUMBERED_POINT = /^(?:not )?ok \d/;

function splitStreams(output: string): string[][] {
  const streams: string[][] = [[]];
  let [points, planned, ended] = [0, false, false];
  for (const line of output.split("\n")) {
    const [isPlan, isPoint] = [PLAN.test(line), POINT.test(line)];
    if (VERSION.test(line) || (isPlan && planned) || (isPoint && ended)) {
      streams.push([]);
      [points, planned, ended] = [0, false, false];
    }
    streams.at(-1)?.push(line);
    if (isPoint) points++;
    if (isPlan) [planned, ended] = [true, points > 0];
  }
  return streams;
}

/** The YAML under a test is of no use here, and parsing it takes time that grows with the square of its keys. */
function withoutDiagnostics(lines: readonly string[]): string[] {
  let indent: string | undefined;
  return lines.filter((line) => {
    if (indent !== undefined && (line === "" || line.startsWith(indent))) {
      if (line === `${indent}...`) indent = undefined;
      return false;
    }
    indent = line.match(/^( +)---$/)?.[1];
    return indent === undefined;
  });
}

/** tape reports assertions, and names each test only in a comment above them. Other runners' comments are just output. */
function hasHeadings(lines: readonly string[]): boolean {
  const start = lines.slice(
    0,
    Math.max(
      0,
      lines.findIndex((line) => POINT.test(line)),
    ),
  );
  const isSubtest = (line: string) => line.startsWith("# Subtest");
  return (
    start.some((line) => line.startsWith("# ")) && !start.some((line) => PLAN.test(line)) && !lines.some(isSubtest)
  );
}

/** Gives a list that fills as the parser reads. */
function collect(parser: Parser, headings = false): TestCase[] {
  const cases: TestCase[] = [];
  let heading = "";
  let children: TestCase[] = [];
  if (headings) parser.on("comment", (comment: string) => (heading = comment.replace(/^#\s*/, "").trim()));
  parser.on("child", (child: Parser) => (children = collect(child)));
  parser.on("assert", ({ ok, skip, todo, name = "" }: Result) => {
    const status = skip || todo ? "skipped" : ok ? "passed" : "failed";
    for (const child of children) cases.push({ ...child, path: [heading, name, ...child.path] });
    // A suite only sums up its tests, unless it failed by itself, as when a hook throws.
    const failedByItself = status === "failed" && !children.some((child) => child.status === "failed");
    if (children.length === 0 || failedByItself) cases.push({ path: [heading, name], status });
    children = [];
  });
  return cases;
}
