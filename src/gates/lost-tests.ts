import { describeChange } from "../change/describe-change.ts";
import { readText } from "../change/tree-reader.ts";
import type { Observation } from "../checks/check-runner.ts";
import { mentionsIn } from "../checks/mentions.ts";
import { isCode } from "../checks/programs.ts";
import type { TreeEntry } from "../ports/git-engine.ts";
import { type CheckEdits, isTestIn, namedInEditedFiles } from "./check-edits.ts";
import type { GateResult } from "./gate.ts";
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
  const lost = [...deleted.map(({ path }) => path), ...(await switchedOff(input, edits))];
  if (steering.length === 0) return lost;

  const { diff } = await describeChange(store, steering, 200_000);
  const inDiff = mentionsIn(diff.match(/^[+-](?![+-]).*/gm)?.join("\n") ?? "");
  const inOutput = mentionsIn(baseIsRed ? base.run.output : "");
  const [isTest, now] = [isTestIn(target), await trees.files(tree)];
  const kept = [...(await trees.files(baseTree)).keys()].filter(
    (path) => now.has(path) && isCode(path) && isTest(path),
  );
  const stemOf = (path: string) => path.slice(path.lastIndexOf("/") + 1).replace(/\.\w+$/, "");
  // The likeliest come first, since only a few can be tried.
  const named = [inDiff, inOutput].flatMap((isNamed) => [
    ...kept.filter(isNamed),
    ...kept.filter((path) => isNamed(stemOf(path))),
  ]);
  // A script that is narrowed to a few files leaves out the others without naming them.
  const suspects = new Set([...named, ...(edits.scripts.length + edits.settings.length > 0 ? kept : [])]);
  for (const path of [...suspects].slice(0, MAX_SPOILT)) {
    if (await isSeenToRun(input, tree, command, path)) continue;
    if (baseIsRed ? named.includes(path) : await isSeenToRun(input, baseTree, command, path)) lost.push(path);
  }
  return [...new Set(lost)];
}

/** Whether `verify` may be green only because it runs less. An exit code cannot tell that from a test that was repaired. */
export async function hidesAFailure({ target, runner, baseTree }: GateInput, earlier: readonly GateResult[]) {
  const { verify } = target.checks;
  if (!verify || !earlier.some(({ tests }) => tests?.lost)) return false;
  const base = await runner.observe(baseTree, verify);
  return base.outcome !== "passed" && !base.tests;
}

/** Those of the vanished tests that the change did not remove itself. Something else, such as a crash, hid them. */
export async function unexplained(input: GateInput, vanished: readonly string[], edits: CheckEdits) {
  if (vanished.length === 0 || edits.settings.length > 0) return [];
  const wasEdited = await namedInEditedFiles(input, edits);
  return vanished.filter((name) => !wasEdited(name));
}

/** How the common runners skip a test, or run one alone. */
const SWITCH =
  /\b(?:it|test|describe|suite|context)\.(?:skip|only|todo)\b|\b(?:x(?:it|test|describe)|fdescribe|[tb]\.Skip(?:f|Now)?)\(|@(?:pytest\.mark\.(?:skip|xfail)|unittest\.skip|Disabled|Ignore)\b|#\[ignore\b/g;

/** A file whose tests are skipped is still loaded, so spoiling it would show nothing. */
async function switchedOff({ store }: GateInput, { tests }: CheckEdits): Promise<string[]> {
  const lost: string[] = [];
  for (const { path, before, after } of tests.filter(({ path }) => isCode(path))) {
    // A skipped test in a new file loses nothing, but one that runs alone does.
    const switchesIn = async (entry?: TreeEntry) =>
      ((await readText(store, entry))?.match(SWITCH) ?? []).filter((word) => before || /only$|^f/.test(word)).length;
    if ((await switchesIn(after)) > (await switchesIn(before))) lost.push(path);
  }
  return lost;
}
