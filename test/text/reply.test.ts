import { expect, test } from "vitest";
import * as z from "zod";
import { readEntries } from "../../src/text/reply.ts";

const read = (reply: string) => readEntries(reply, "targets", z.string());

test.each([
  ['Done. {"targets": ["a]", "b\\"[", "c\\\\"], "more": []} Bye.', ["a]", 'b"[', "c\\"]],
  ['{"targets": ["old"]} {"targets": [["nested"], 1, "new"]}', ["new"]],
  ['{"targets": ["a", "cut off \\" ] \\"', []],
  ['{"targets": ["a", "cut off \\', []],
  ['{"targets": [a]}', []],
])("%s has the entries %j", (reply, entries) => {
  expect(read(reply)).toEqual(entries);
});

test("a string of any length is read", () => {
  const long = 'a"'.repeat(6_000_000);
  expect(read(JSON.stringify({ targets: [long] }))[0]?.length).toBe(long.length);
});
