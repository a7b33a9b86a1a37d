import type { EverylineError } from "../../../errors.ts";
import { gitFailed } from "../failures.ts";

/** macOS's HFS+ passes over these in a name. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** Windows drops trailing dots and spaces, reads `name:stream` as the name, and knows `.git` as `git~1` too. */
const DOT_GIT = /(?:^|\\)(?:\.git|git~1)[. ]*(?:$|[\\:])/i;
/** The same for `.gitmodules`, with the short names that Windows gives it. */
const DOT_GITMODULES = /(?:^|\\)(?:\.gitmodules|gitmod~[1-4]|gi7eba~[1-9])[. ]*(?:$|:)/i;

/**
 * Refuses an entry of a tree that some disk would take for `.git`, for a place outside its folder, or for a symlinked
 * `.gitmodules`. Git could not check out a commit that holds one.
 */
export function checkName(name: string, path: string, mode: string): void {
  const visible = name.replace(INVISIBLE, "");
  const isLinkedModules = mode === "120000" && DOT_GITMODULES.test(visible);
  if (/^\.{0,2}$|[/\0]/.test(name) || DOT_GIT.test(visible) || isLinkedModules) throw invalidPath(path);
}

export function invalidPath(path: string): EverylineError {
  return gitFailed(`Git does not allow the path ${JSON.stringify(path)}.`);
}
