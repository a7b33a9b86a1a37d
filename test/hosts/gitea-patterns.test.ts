import { expect, test } from "vitest";
import { covers } from "../../src/adapters/hosts/gitea/rules.ts";

test.each([
  ["**-stable", "everyline/fix/1-stable", true],
  ["**-stable", "a/1-stable", true],
  ["**-stable", "1-stable", true],
  ["everyline**", "everyline/fix/1", true],
  ["release/**", "release/1/x", true],
  ["*-stable", "everyline/fix/1-stable", false],
  ["release/**", "everyline/fix/release/1", false],
])("Gitea's pattern %s covers %s: %s", (pattern, branch, expected) => {
  expect(covers(pattern, branch)).toBe(expected);
});
