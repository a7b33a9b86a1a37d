import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPullFile, parsePullFile } from "../../src/adapters/hosts/local/pull-file.ts";

const commit = "1".repeat(40);
const STORED = `---
state: open
title: "Fix #7"
repository: "acme/widgets"
head: "everyline/fix-7/3.10"
base: "3.10"
headCommit: "${commit}"
baseCommit: "${commit}"
draft: true
labels: ["bug","back port"]
formatVersion: 1
---
Why.

More.
`;
const pull = {
  ...{ state: "open", title: "Fix #7", repository: "acme/widgets", head: "everyline/fix-7/3.10", base: "3.10" },
  ...{ headCommit: commit, baseCommit: commit, draft: true, labels: ["bug", "back port"], body: "Why.\n\nMore." },
  notes: [],
};

test("format 1 reads as it was written", () => {
  expect(parsePullFile(STORED, "1.md")).toEqual(pull);
});

test("notes that are not YAML are kept, and written back as they were", () => {
  const notes = ["  asked: Bob: he said [no", "- later", "*urgent*"];
  const content = STORED.replace("formatVersion: 1", ["formatVersion: 1", ...notes].join("\n"));
  expect(parsePullFile(content, "1.md")).toEqual({ ...pull, notes });
  expect(formatPullFile(parsePullFile(content, "1.md"))).toBe(content);
});

test.each(["[2.x] Fix", "fix: a crash", "*Fix*", "1.10", "'tis fixed"])("reads the unquoted title %s", (title) => {
  expect(parsePullFile(STORED.replace('"Fix #7"', title), "1.md").title).toBe(title);
});

test("any title, labels and body come back exactly", () => {
  const awkward = [
    "\n",
    "\r\n",
    "\r",
    "---",
    "state: merged",
    " #",
    '"',
    "'",
    "[",
    "]",
    "\\",
    " ",
    "\u2028",
    "\0",
    ...["\t", "\x7f", "\x85", "\ufeff", "\ud800", "“", "”", ": "],
    "é🧵",
  ];
  const text = fc.array(fc.constantFrom(...awkward)).map((parts) => parts.join(""));
  const texts = fc.record({ title: text, body: text, labels: fc.array(text) });
  fc.assert(
    fc.property(texts, (given) => {
      expect(parsePullFile(formatPullFile({ ...pull, ...given }), "1.md")).toEqual({ ...pull, ...given });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["CRLF", STORED.replaceAll("\n", "\r\n")],
  ["CRLF on one line", STORED.replace("\n", "\r\n").replace("state: open\n", "state: open\r\n")],
  ["no final newline, and an empty first line", `\n${STORED.trimEnd()}`],
  ["no quotes", STORED.replaceAll('"', "")],
  ["single quotes", STORED.replaceAll('"', "'")],
  ["curly quotes", STORED.replace(/"(.*?)"/g, "“$1”")],
  ["a list without brackets", STORED.replace('["bug","back port"]', "bug, back port # two")],
  ["a list on lines of its own", STORED.replace(' ["bug","back port"]', "\n  - bug\n  - back port")],
  ["such a list, not indented", STORED.replace(' ["bug","back port"]', "\n- bug\n- back port")],
  ["a wrapped list", STORED.replace('"bug","back port"]', '\n  "bug",\n  "back port",\n]')],
  ["a wrapped title", STORED.replace('"Fix #7"', '"Fix\n  #7"')],
  ["a title as a block", STORED.replace('"Fix #7"', ">-\n  Fix #7")],
  ["a comment after the title", STORED.replace('"Fix #7"', '"Fix #7" # reworded')],
  ["capitals, spaces and a comment", STORED.replace("state: open", " State :  OPEN # for now")],
])("reads a file with %s", (_, content) => {
  expect(parsePullFile(content, "1.md")).toEqual(pull);
});

test.each([
  [STORED.replace("open", "done"), "state must be open, closed or merged"],
  [STORED.replace("state", "status"), "state is missing"],
  [STORED.replace("state: open", "state: open\nstate: closed"), "state is given twice"],
  [STORED.replace(commit, "--output=x"), "headCommit must be a full commit id"],
  [STORED.replace("formatVersion: 1", "formatVersion: 2"), "upgrade everyline"],
  [Buffer.from(STORED, "utf16le").toString(), "UTF-8"],
  ["", "does not start with a header"],
])("names the file and the fault in damaged file %#", (content, fault) => {
  expect(() => parsePullFile(content, "1.md")).toThrow(new RegExp(`1\\.md.*${fault}`));
});
