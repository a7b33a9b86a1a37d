import picomatch from "picomatch/posix.js";
import { readText } from "../change/tree-reader.ts";
import type { PlanTarget } from "../plan/types.ts";
import type { FileChange, TreeEntry } from "../ports/git-engine.ts";
import type { GateInput } from "./gate-input.ts";

/** The part of a change that can alter what a command checks, as opposed to the code that it checks. */
export interface CheckEdits {
  /** The files that the command runs. */
  scripts: FileChange[];
  /** The package scripts that it reaches, and test runners' configuration. They choose which tests run. */
  settings: FileChange[];
  tests: FileChange[];
  all: FileChange[];
}

const RUNNER_SETTINGS =
  /(?:^|\/)(?:\.mocharc[^/]*|mocha\.opts|\.taprc|\.rspec|\.proverc|conftest\.py|noxfile\.py|(?:pytest|tox)\.ini|phpunit\.xml[^/]*|(?:jest|vitest|ava|karma|playwright|cypress)\.conf(?:ig)?\.\w+)$/;
/** These also hold a project's other settings, so only their section on tests counts. */
const SHARED_SETTINGS = /(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/;
const PYTEST_SECTION = /^\[tool[.:]pytest.*(?:\n(?!\[).*)*/m;

export function isTestIn({ policy }: PlanTarget): (path: string) => boolean {
  const matches = picomatch(policy.testPaths, { dot: true });
  return (path) => matches(path);
}

export async function editsToCheck(input: GateInput, command: string): Promise<CheckEdits> {
  const { store, runner, target, changes, tree, baseTree } = input;
  const [before, after] = [await runner.scriptsOf(baseTree, command), await runner.scriptsOf(tree, command)];
  const files = [...before.files, ...after.files].filter(Boolean);
  const matchesGlob = picomatch(files.filter((file) => file.includes("*")));
  const isTest = isTestIn(target);

  const edits: CheckEdits = { scripts: [], settings: [], tests: [], all: [] };
  for (const change of changes) {
    const { path } = change;
    const section = async (entry?: TreeEntry) => (await readText(store, entry))?.match(PYTEST_SECTION)?.[0].trim();
    const isSetting =
      RUNNER_SETTINGS.test(path) ||
      before.packages.get(path) !== after.packages.get(path) ||
      (SHARED_SETTINGS.test(path) && (await section(change.before)) !== (await section(change.after)));
    const kind = isSetting
      ? "settings"
      : files.includes(path) || matchesGlob(path)
        ? "scripts"
        : isTest(path) && "tests";
    if (!kind) continue;
    edits[kind].push(change);
    edits.all.push(change);
  }
  return edits;
}

/** The tree with the change's fix, and with the tests and scripts as they are on the base. */
export function withoutCheckEdits({ store, tree }: GateInput, { all }: CheckEdits): Promise<string> {
  return store.overlay(
    tree,
    all.map(({ path, before, after }) => ({ path, before: after, after: before })),
  );
}

const CODE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|groovy|cs|php|swift|c|cc|cpp|sh|bats|t|phpt|exs?|lua|pl)$/;

/** Whether a file among the tests is a program, and not data for one. */
export function isCode(path: string): boolean {
  return CODE.test(path);
}
