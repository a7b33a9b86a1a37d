const NUMBERS = /\d+(?:[._-](?:\d+|x(?![a-z])))*/gi;
const PRERELEASE = /^[._/+-]?(?:alpha|beta|rc|pre|preview|dev|next)(?![a-z])[._-]?(\d*)/i;

/** Numbers that compare from the left. Empty for a name that has none. */
type Version = readonly number[];

/** The `pkg@` of `pkg@1.x`. Empty for a line that is not named for a package. */
function packageOf(line: string): string {
  return /^.+@(?=v?\d)/.exec(line)?.[0] ?? "";
}

/** Those of the lines that belong to the same package as `line`, or all of them where none does. */
export function linesLike(line: string, lines: readonly string[]): string[] {
  const alike = lines.filter((other) => packageOf(other) === packageOf(line));
  return alike.length > 0 ? alike : [...lines];
}

function versionOf(line: string): Version {
  const name = line.slice(packageOf(line).length);
  // A name may have digits besides its version, as in log4j-2.x, k8s-1 and 1.5-rc2.
  const candidates = [...name.matchAll(NUMBERS)].map((match) => {
    const rest = name.slice(match.index + match[0].length);
    const parts = match[0].split(/[._-]/).map((part) => (/x/i.test(part) ? Number.MAX_VALUE : Number(part)));
    const early = PRERELEASE.exec(rest);
    const insideWord = !early && /^[a-z]/i.test(rest);
    // Both endings rank below any further number: 1.5-rc2, 1.5-rc10, 1.5, 1.5.0.
    const ending = early ? [-2, Number(early[1])] : [-1];
    return { version: [...parts, ...ending], weight: parts.length - (insideWord ? 0.5 : 0) };
  });
  return candidates.sort((a, b) => b.weight - a.weight)[0]?.version ?? [];
}

function compare(a: Version, b: Version): number {
  for (const [i, part] of a.entries()) {
    const other = b[i];
    if (other !== undefined && other !== part) return part < other ? -1 : 1;
  }
  return a.length - b.length;
}

export function hasVersion(name: string): boolean {
  return /\d/.test(name);
}

/** The lines whose version this is: `5.4` and `v5.4.1` both find `branch-5.4` and `5.4.x`. Empty for other text. */
export function linesWithVersion(text: string, lines: readonly string[]): string[] {
  if (!/^v?\d+(?:[._-](?:\d+|x))*$/i.test(text)) return [];
  const numbers = (name: string) => versionOf(name).filter((part) => part !== Number.MAX_VALUE && part !== -1);
  const having = (version: Version) => lines.filter((line) => compare(numbers(line), version) === 0);
  const exact = having(numbers(text));
  return exact.length > 0 ? exact : having(numbers(text).slice(0, 2));
}

export function isOlder(name: string, other: string): boolean {
  return compare(versionOf(name), versionOf(other)) < 0;
}

/** Oldest first, by version number whatever the prefix. Names without a number come before all others. */
export function sortByVersion(names: readonly string[]): string[] {
  return [...names]
    .sort()
    .map((name) => ({ name, version: versionOf(name) }))
    .sort((a, b) => compare(a.version, b.version))
    .map(({ name }) => name);
}
