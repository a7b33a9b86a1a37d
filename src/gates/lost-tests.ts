import { describeChange } from "../change/describe-change.ts";
import { readText } from "../change/tree-reader.ts";
import type { Observation } from "../checks/check-runner.ts";
import { NAME_SEPARATOR } from "../checks/test-results.ts";
import { type CheckEdits, isCode, isTestIn } from "./check-edits.ts";
import type { GateInput } from "./gate-input.ts";
import { isSeenToRun, MAX_SPOILT } from "./spoil.ts";
/**
 * The test files that the change deletes or stops running, for a line with no results per test. A file is suspected
 * where the change mentions it outside the tests, or where the base's failure did, and is then spoilt to make sure.
 */
export async function lostTestFiles(input: GateInput, command: string, edits: CheckEdits, base: Observation) {
  const { store, trees, target, changes, tree, baseTree } = input;
  const moved = new Set(changes.map(({ after }) => after?.id));
  const deleted = edits.all.filter(({ path, before, after }) => !after && !moved.has(before?.id) && isCode(path));
  const baseIsRed = base.outcome !== "passed";
  const steering = baseIsRed ? changes : [...edits.scripts, ...edits.settings];
  const lost = deleted.map(({ path }) => path);
  if (steering.length === 0) return lost;

  const { diff } = await describeChange(store, steering, 200_000);
  const mentions = [
    ...diff.split("\n").filter((line) => /^[+-](?![+-])/.test(line)),
    baseIsRed ? base.run.output : "",
  ].join("\n");
  const [isTest, now] = [isTestIn(target), await trees.files(tree)];
  const kept = [...(await trees.files(baseTree)).keys()].filter(
    (path) => now.has(path) && isCode(path) && isTest(path),
  );
  const stemOf = (path: string) => path.slice(path.lastIndexOf("/") + 1).replace(/\.\w+$/, "");
  const named = kept.filter((path) => mentions.includes(stemOf(path)));
  // A script that is narrowed to a few files leaves out the others without naming them.
  const suspects = new Set([...named, ...(edits.scripts.length + edits.settings.length > 0 ? kept : [])]);
  for (const path of [...suspects].slice(0, MAX_SPOILT)) {
    if (await isSeenToRun(input, tree, command, path)) continue;
    if (baseIsRed ? named.includes(path) : await isSeenToRun(input, baseTree, command, path)) lost.push(path);
  }
  return lost;
}

/** Those of the vanished tests that the change did not remove itself. Something else, such as a crash, hid them. */
export async function unexplained({ store }: GateInput, vanished: readonly string[], edits: CheckEdits) {
  if (vanished.length === 0 || edits.settings.length > 0) return [];
  const oldFiles = await Promise.all(
    edits.all.map(async ({ path, before }) => `${path}\n${await readText(store, before)}`),
  );
  const wasInEditedFile = (part: string) => oldFiles.some((text) => text.includes(part));
  // A runner may add parameters to a test's name, as in `test_parse[empty]`.
  return vanished.filter(
    (name) =>
      !name
        .replace(/\[.*\]$/, "")
        .split(NAME_SEPARATOR)
        .some(wasInEditedFile),
  );
}
