import { XMLParser, XMLValidator } from "fast-xml-parser";
import type { TestCase } from "./test-results.ts";

interface Element {
  "@_name"?: string;
  "@_classname"?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: unknown;
  error?: unknown;
  skipped?: unknown;
}

const parser = new XMLParser({
  ignoreAttributes: false,
  htmlEntities: true,
  isArray: (name) => ["testsuites", "testsuite", "testcase"].includes(name),
  // Their text can be large, and is of no use here.
  stopNodes: ["*.system-out", "*.system-err", "*.failure", "*.error"],
});

/** What runners put where they have no name of their own to give. */
const FILLER = ["test", "pytest", "Mocha Tests", "Root Suite"];

/** The tests in one JUnit file. One that a crash has cut short is not complete. */
export function parseJunit(xml: string): { cases: TestCase[]; complete: boolean } {
  try {
    if (XMLValidator.validate(xml) === true) return { cases: casesIn(parser.parse(xml), []), complete: true };
  } catch {
    // The parser refuses some well-formed files, such as those that expand entities without bound.
  }
  return { cases: [], complete: false };
}

function casesIn({ testsuites = [], testsuite = [], testcase = [] }: Element, suites: string[]): TestCase[] {
  const own = testcase.map((test): TestCase => {
    const above = [...new Set([...suites, test["@_classname"] ?? ""])].filter((name) => !FILLER.includes(name));
    // node:test marks a test that is still to do as skipped, and also gives its failure.
    const failed = test.failure !== undefined || test.error !== undefined;
    const status = test.skipped !== undefined ? "skipped" : failed ? "failed" : "passed";
    return { path: [...above, test["@_name"] ?? ""], status };
  });
  return [
    ...own,
    ...testsuites.flatMap((all) => casesIn(all, suites)),
    ...testsuite.flatMap((suite) => casesIn(suite, [...suites, suite["@_name"] ?? ""])),
  ];
}
