import { refuseUnknownKeys } from "../input/known-keys.ts";
import { refusal } from "../input/parse.ts";
import { checkBranchName } from "./check-name.ts";
import { sortByVersion } from "./versions.ts";
import { isWorkBranch } from "./work-branch.ts";

export interface PickLinesOptions {
  /** Such as `release/*`, where `*` stands for anything but a slash. Of several, one must match. */
  pattern: string | RegExp | readonly (string | RegExp)[];
  /** Keeps only this many, by version number. */
  newest?: number;
  /** The repository's `workBranch` setting, if it has one. */
  workBranch?: string;
}

/** The branches that match, oldest version first, ready to be `maintainedBranches`. Work branches and unsafe names are left out. */
export function pickLines(branches: readonly string[], options: PickLinesOptions): string[] {
  refuseUnknownKeys(options, ["pattern", "newest", "workBranch"], "options");
  const { pattern, newest } = options;
  if (newest != null && !(Number.isInteger(newest) && newest > 0)) refuse("newest", "must be a whole number above 0");
  const matchers = [pattern].flat().map(matcher);
  const lines = [...new Set(branches)].filter(
    (name) => checkBranchName(name).ok && !isWorkBranch(name, options) && matchers.some((fits) => fits(name)),
  );
  return sortByVersion(lines).slice(newest ? -newest : 0);
}

function matcher(pattern: string | RegExp): (name: string) => boolean {
  // Unlike test, search keeps no state in a global expression.
  if (pattern instanceof RegExp) return (name) => name.search(pattern) >= 0;
  if (typeof pattern !== "string" || !/^[\w./+@*-]+$/.test(pattern.trim()) || pattern.includes("**")) {
    refuse("pattern", 'must be a branch name with "*" for the parts that vary, such as "release/*", or a RegExp');
  }
  const globs = pattern.trim().split("/");
  return (name) => {
    const parts = name.split("/");
    return parts.length === globs.length && globs.every((glob, i) => fitsGlob(parts[i] ?? "", glob));
  };
}

/** Takes the earliest place for each piece, so it never backtracks as a regular expression would. */
function fitsGlob(text: string, glob: string): boolean {
  const [first = "", ...pieces] = glob.split("*");
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let end = first.length;
  for (const piece of pieces) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.startsWith(first) && text.slice(end).endsWith(last);
}

function refuse(field: string, message: string): never {
  throw refusal("invalid-options", "options", [{ path: [field], message }]);
}
