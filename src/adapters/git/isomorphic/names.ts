import { EverylineError } from "../../../errors.ts";

/** macOS's HFS+ passes over these in a name. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** Windows drops trailing dots and spaces, reads `name:stream` as the name, and knows `.git` as `git~1` too. */
const DOT_GIT = /(?:^|\\)(?:\.git|git~1)[. ]*(?:$|[\\:])/i;

/** Refuses an entry of a tree that some disk would take for `.git`, or for a place outside its folder. */
export function checkName(name: string, path: string): void {
  if (/^\.{0,2}$|[/\0]/.test(name) || DOT_GIT.test(name.replace(INVISIBLE, ""))) throw invalidPath(path);
}

export function invalidPath(path: string): EverylineError {
  return new EverylineError("git-failed", `Git does not allow the path ${JSON.stringify(path)}.`);
}
