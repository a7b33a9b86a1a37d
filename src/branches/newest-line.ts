import { EverylineError, type Issue } from "../errors.ts";
import { notText } from "../input/not-text.ts";
import { hasVersion, sortByVersion } from "./versions.ts";

/**
 * The maintained line with the highest version number, across changing prefixes: `18.0` over `saas-17.2`, `2.x` over
 * `2.9`. Where no maintained line has a number, the default branch.
 */
export function newestLine(settings: { defaultBranch: string; maintainedBranches?: readonly string[] }): string {
  const listed = settings.maintainedBranches || [];
  if (!Array.isArray(listed)) refuse(["maintainedBranches"], "must be a list");
  const lines = listed.map((name, i) => trimmed(name ?? "", ["maintainedBranches", i]));
  return sortByVersion(lines.filter(hasVersion)).at(-1) ?? trimmed(settings.defaultBranch, ["defaultBranch"]);
}

function trimmed(name: unknown, path: Issue["path"]): string {
  return typeof name === "string" ? name.trim() : refuse(path, notText(name));
}

function refuse(path: Issue["path"], message: string): never {
  const issues = [{ path, message }];
  throw new EverylineError("invalid-settings", `Invalid settings: ${path[0]}: ${message}`, { issues });
}
