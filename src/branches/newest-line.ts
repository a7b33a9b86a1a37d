import { EverylineError } from "../errors.ts";
import { notText } from "./check-name.ts";
import { hasVersion, sortByVersion } from "./versions.ts";

/**
 * The maintained line with the highest version number, across changing prefixes: `18.0` over `saas-17.2`, `2.x` over
 * `2.9`. Where no maintained line has a number, the default branch.
 */
export function newestLine(settings: { defaultBranch: string; maintainedBranches?: readonly string[] }): string {
  const lines = (settings.maintainedBranches ?? []).map((name, i) => trimmed(name ?? "", "maintainedBranches", i));
  return sortByVersion(lines.filter(hasVersion)).at(-1) ?? trimmed(settings.defaultBranch, "defaultBranch");
}

function trimmed(name: unknown, ...path: (string | number)[]): string {
  if (typeof name === "string") return name.trim();
  const message = `a branch name ${notText(name)}`;
  throw new EverylineError("invalid-settings", `Invalid settings: ${path[0]}: ${message}`, {
    issues: [{ path, message }],
  });
}
