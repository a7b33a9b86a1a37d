import type { Scripts } from "./scripts.ts";

const NOT_FOUND = /no such file|not found|(?:cannot|can't|could not) (?:find|open)|does not exist/i;

/**
 * The script that a failed command could not find, if that is why it failed. An interpreter exits in the same way for a
 * missing script as for a failing one, so this goes by what it printed.
 */
export function missingScript(
  { files }: Scripts,
  inTree: ReadonlyMap<string, unknown>,
  output: string,
): string | undefined {
  const packageScript = output.match(/^npm \S+ Missing script: (.*)/m)?.[1];
  const complaints = output.split("\n").filter((line) => NOT_FOUND.test(line));
  const isMissing = (path: string) => {
    const name = path.slice(path.lastIndexOf("/") + 1);
    // A script that does run puts its own name and a line number in front of its errors.
    const isAbout = (line: string) =>
      line.split(/[\s'"`/]/).some((word) => word.replace(/[:,.]$/, "") === name) &&
      !/^(?:: )?(?:line )?:?\d/.test(line.split(name)[1] ?? "");
    return !inTree.has(path) && complaints.some(isAbout);
  };
  return packageScript ?? files.find(isMissing);
}
