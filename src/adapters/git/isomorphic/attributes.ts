import ignore, { type Ignore } from "ignore";
import { EverylineError } from "../../../errors.ts";
import { MATCH_AS_GIT, ruleText } from "../ignore-rules.ts";
import type { LineEndings } from "./line-endings.ts";
import { byteString } from "./tree-object.ts";

/** Set, unset, a value, or `undefined` for `!name`. */
type Value = boolean | string | undefined;
type Assignment = [name: string, value: Value];
export type Attributes = ReadonlyMap<string, Value>;

/** The `.gitattributes` files that apply in a folder, the nearest first. */
export interface AttributeRules {
  macros: ReadonlyMap<string, Assignment[]>;
  files: { prefix: string; assignments: Assignment[]; matchers: Ignore[] }[];
}

export const NO_ATTRIBUTES: AttributeRules = {
  macros: new Map([
    [
      "binary",
      [
        ["text", false],
        ["merge", false],
      ],
    ],
  ]),
  files: [],
};

/** Those that bear on what is stored. */
const WATCHED = ["text", "crlf", "eol", "ident", "working-tree-encoding", "filter", "merge"];
const LINE = /^[ \t\r]*(?:"((?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*)"|([^# \t\r][^ \t\r]*))(.*)/s;

export function withAttributeFile(above: AttributeRules, prefix: string, content: Uint8Array): AttributeRules {
  const lines = ruleText(content).split("\n").flatMap(parseLine);
  const isMacro = ({ pattern }: { pattern: string }) => /^\[attr\]./.test(pattern);
  const macros = new Map(above.macros);
  // Only the file at the root may define macros.
  if (!prefix) for (const line of lines.filter(isMacro)) macros.set(line.pattern.slice(6), line.assignments);

  // One matcher for each attribute, whose last matching rule is the assignment that counts.
  const assignments: Assignment[] = [];
  const matchers = new Map<string, Ignore>();
  for (const line of lines.filter((line) => !isMacro(line) && !/^!|\/$/.test(line.pattern))) {
    const pattern = line.pattern.replace(/^#|(?<!\\) $/, "\\$&");
    for (const [name, value] of line.assignments.filter(([name]) => WATCHED.includes(name) || macros.has(name))) {
      const mark = String(assignments.push([name, value]) - 1);
      matchers.set(name, (matchers.get(name) ?? ignore(MATCH_AS_GIT)).add({ pattern, mark }));
    }
  }
  // Unlike an ignore rule, a pattern that matches a folder says nothing of the files in it.
  const file = { prefix, assignments, matchers: [...matchers.values()].map((matcher) => matcher.add("!*/")) };
  return { macros, files: [file, ...above.files] };
}

function parseLine(line: string): { pattern: string; assignments: Assignment[] }[] {
  const [, quoted, bare = "", rest] = (line.length < 2048 && LINE.exec(line)) || [];
  if (rest === undefined) return [];
  const assignments = (rest.match(/[^ \t\r]+/g) ?? []).map((word): Assignment => {
    const [, sign, name = "", value] = /^([-!]?)([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    return [name, sign === "!" ? undefined : sign === "-" ? false : (value ?? true)];
  });
  // One bad name voids the line.
  if (assignments.some(([name]) => !/^[\w.][\w.-]*$/.test(name))) return [];
  const unquote = (_: string, code: string) =>
    code.length === 3
      ? String.fromCharCode(Number.parseInt(code, 8))
      : ("\x07\b\f\n\r\t\v"["abfnrtv".indexOf(code)] ?? code);
  return [{ pattern: quoted?.replace(/\\([0-7]{3}|.)/g, unquote) ?? bare, assignments }];
}

export function attributesOf({ macros, files }: AttributeRules, path: string): Attributes {
  const found = new Map<string, Value>();
  function assign([name, value]: Assignment) {
    if (found.has(name)) return;
    found.set(name, value);
    if (value === true) macros.get(name)?.toReversed().forEach(assign);
  }
  for (const { prefix, assignments, matchers } of files) {
    const relative = byteString(path.slice(prefix.length));
    const marks = matchers.flatMap((matcher) => matcher.test(relative).rule?.mark ?? []).map(Number);
    for (const mark of marks.sort((a, b) => b - a)) assign(assignments[mark] as Assignment);
  }
  return found;
}

/** How a file's line endings are converted, if at all. Refuses a file that would need any other conversion. */
export function conversionOf(rules: AttributeRules, path: string, content: Uint8Array): LineEndings | undefined {
  if (rules.files.length === 0) return undefined;
  const attributes = attributesOf(rules, path);
  const encoding = attributes.get("working-tree-encoding");
  if (encoding && !/^utf-?8$/i.test(String(encoding))) throw unsupported("working-tree-encoding", path);
  if (attributes.get("ident") === true && /\$Id[$:]/.test(new TextDecoder().decode(content))) {
    throw unsupported("ident", path);
  }
  const known: Value[] = [true, false, "auto", "input"];
  const text = [attributes.get("text"), attributes.get("crlf")].find((value) => known.includes(value));
  const eol = attributes.get("eol");
  if (text === false || (text === undefined && eol !== "lf" && eol !== "crlf")) return undefined;
  return { auto: text === "auto", crlf: eol === "crlf" };
}

function unsupported(attribute: string, path: string): EverylineError {
  const message = `isomorphicGit cannot honour the ${attribute} attribute of ${JSON.stringify(path)}. Use nativeGit.`;
  return new EverylineError("git-unsupported", message);
}
