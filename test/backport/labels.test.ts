import { targetsFromLabels } from "everyline";
import { expect, test } from "vitest";

const maintainedBranches = ["branch-5.4", "8.1", "release/3.10", "3.1.x", "17-0-stable", "v2.x", "a@9.x", "b@9.x"];
const settings = { id: "acme/widgets", defaultBranch: "main", maintainedBranches };
function read(label, labels?) {
  const { targets, unmatched } = targetsFromLabels([label], { ...settings, labels });
  return targets[0]?.branch ?? (unmatched.length > 0 ? "unmatched" : "ignored");
}

test.each([
  ["backport 5.4", "branch-5.4"],
  ["backport v8.1.0", "8.1"],
  ["needs backport to 3.10", "release/3.10"],
  ["cherry-pick/3.1", "3.1.x"],
  ["auto-backport-to-17.0", "17-0-stable"],
  ["backport-2", "v2.x"],
  ["backport 2.5", "unmatched"],
  ["backport 9.x", "unmatched"],
  ["backport 5", "unmatched"],
  ["backport-done-5.4", "unmatched"],
  ["cherry-picked 5.4", "ignored"],
  ["8.1", "ignored"],
])("with no setting, %j gives %s", (label, line) => expect(read(label)).toBe(line));

test.each([
  ["Backport 5.4", "branch-5.4"],
  ["v8.1.0", "8.1"],
  ["lts (old)", "v2.x"],
  ["port-17.0", "17-0-stable"],
  ["v7.0.0", "unmatched"],
  ["backport-8.1", "unmatched"],
  ["very.old", "ignored"],
])("with patterns, %j gives %s", (label, line) => {
  const labels = {
    "backport *": "branch-$1",
    "v*.*.*": "$1.$2",
    "LTS (old)": "v2.x",
    "^port-(\\d+)\\.(\\d+)$": "$1-$2-stable",
  };
  expect(read(label, labels)).toBe(line);
});

test.each([
  [{ "backport *": "branch-*" }, "write $1"],
  [{ "backport *": "$2" }, "has $2"],
  [{ "^v(": "1.x" }, "not a regular expression"],
  [["backport *"], "must map labels to lines"],
])("refuses %j", (labels, message) => expect(() => read("bug", labels)).toThrow(message));
