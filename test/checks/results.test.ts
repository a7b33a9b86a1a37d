import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { readResults } from "../../src/checks/read-results.ts";
import { compareResults, testsThat } from "../../src/checks/test-results.ts";
import { tempDir, writeFiles } from "../support/repository.ts";

const tap = (text: string) => readResults(text, [], "/checkout");
const junit = (...files: string[]) =>
  readResults(
    "",
    files.map((file) => Buffer.from(file)),
    "/checkout",
  );
const summary = (results) =>
  results && [
    testsThat("passed", results),
    testsThat("failed", results).sort(),
    testsThat("skipped", results),
    results.complete,
  ];

test.each(["tap", "junit"])("reads node:test's own %s", async (reporter) => {
  const cwd = tempDir();
  writeFiles(cwd, {
    "a.test.mjs": `import { describe, it } from "node:test";
      describe("one", () => { it("same", () => console.log("ok 9 noise")); it("bad <&>", () => { throw new Error("not ok"); }); });
      describe("two", () => { it("same", { skip: true }); });`,
    "b.test.mjs": 'import "./missing.mjs";',
  });
  const { stdout } = spawnSync(process.execPath, ["--test", `--test-reporter=${reporter}`], {
    cwd,
    encoding: "utf8",
    env: {},
  });
  const results = await readResults(stdout, reporter === "junit" ? [Buffer.from(stdout)] : [], cwd);
  expect(summary(results)).toEqual([["one › same"], ["b.test.mjs", "one › bad <&>"], ["two › same"], true]);
});

test.each([
  [
    "tape's headings",
    "TAP version 13\n# parse\nok 1 equal\n# dump\nnot ok 2 equal\n\n1..2\n# fail 1",
    [["parse › equal"], ["dump › equal"], [], true],
  ],
  ["comments that are no headings", "1..2\nnot ok 1 a\n# in file x\nok 2 b", [["b"], ["a"], [], true]],
  ["several streams", "> test\nok 1 a\n1..1\nok 1 b\n1..1\n1..1\nok 1 c # TODO", [["a", "b"], [], ["c"], true]],
  ["CRLF and colour", "1..1\r\n\u001b[32mok 1 a\u001b[0m\r\n", [["a"], [], [], true]],
  ["a crash before the plan", "TAP version 13\nok 1 a\nSegmentation fault", [["a"], [], [], false]],
  ["fewer tests than planned", "1..2\nok 1 a", [["a"], [], [], false]],
  ["a bail-out", "1..1\nok 1 a\nBail out!", [["a"], [], [], false]],
  ["a stream whose start was cut", "ok 7 a\n1..7", undefined],
  ["go test", "ok  \texample.test/a\t0.1s", undefined],
])("TAP: %s", async (_, text, expected) => {
  expect(summary(await tap(text))).toEqual(expected);
});

test("a JUnit file that was cut short makes the results incomplete", async () => {
  const whole =
    '\ufeff<?xml version="1.0"?><testsuite name="pytest"><testcase classname="m" name="a"><error/></testcase></testsuite>';
  expect(summary(await junit(whole))).toEqual([[], ["m › a"], [], true]);
  expect((await junit(whole, whole.slice(0, -20))).complete).toBe(false);
});

test("tests of one name are counted, so that a second failure is not hidden by the first", async () => {
  const before = await tap("1..2\nnot ok 1 equal\nok 2 equal");
  const after = await tap("1..2\nnot ok 1 equal\nnot ok 2 equal");
  expect([compareResults(before, after).newlyFailing, compareResults(after, before).fixed]).toEqual([
    ["equal"],
    ["equal"],
  ]);
});

test("reads past the diagnostics of a failed comparison between huge objects", async () => {
  const keys = Array.from({ length: 200_000 }, (_, i) => `    key${i}: ${i}\n`).join("");
  const results = await tap(`not ok 1 a\n  ---\n  expected:\n${keys}  ...\nok 2 b\n1..2\n`);
  expect([results.complete, ...results.tests.keys()]).toEqual([true, "a", "b"]);
});
