import { foldersAbove } from "../../src/text/paths.ts";

const NAMES = ["a", "A", "a.b", "a-b", "ab", "build", "BUILD", "x.txt", "y.TXT", "z.log", "w.bat", "[ab]", "#h", "!n"];
const ODD_NAMES = ["sp ace", "end ", "é", "e\u0301", "日本.txt", "😀", "\uff21", "b\\s", 'q"t', "n\nl", "*", "..."];
const FOLDERS = ["a", "build", "src", "é", "z.log"];

const PATTERNS = [
  ...["a", "A", "/a", "a/", "build", "build/", "/build", "src/", "src/*", "src/**", "**/a", "a/**/x.txt", "*/build/"],
  ...["*", "*/", "/*", "**", "*.txt", "*.log", "*.bat", "*.[tb]?t", "a?b", "?", "??", "[ab]", "[!a]*", "\\[ab]"],
  ...["é", "é/*", "*本*", "\\#h", "#h", "\\!n", "sp\\ ace", "end\\ ", "ab ", "\\*", "b\\\\s", "[[:upper:]]*", "src/a"],
];
const ATTRIBUTES = [
  ...["text", "text", "-text", "!text", "text=auto", "text=auto", "binary", "-binary", "crlf", "-crlf", "crlf=input"],
  ...["eol=crlf", "eol=crlf", "eol=lf", "!eol", "text=odd", "dos", "-dos", "diff=x", "b@d"],
];
const ENDINGS = ["\n", "\n", "\r\n", "\r\n", "\r\n", "\r", "\r\r\n", "\0\r\n", "\x01\r\n", "\x1b\n", "\x1a", ""];

export type Entry = { mode: "100644" | "100755" | "120000"; content: string };

export type Edit =
  | { type: "write" | "link"; path: string; content: string }
  | { type: "remove" | "folder" | "flip-mode" | "same-size"; path: string }
  | { type: "move"; path: string; from: string };

/** Random commits and edits, the same for the same seed. */
export function scenario(seed: number) {
  let state = seed;
  function below(limit: number) {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const more = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((more ^ (more >>> 15)) >>> 0) % limit;
  }
  const pick = <T>(items: readonly T[]) => items[below(items.length)];
  const some = <T>(least: number, most: number, make: () => T) =>
    Array.from({ length: least + below(most - least + 1) }, make);

  const folder = () => some(0, 3, () => `${pick(FOLDERS)}/`).join("");
  const path = () => folder() + pick(below(4) ? NAMES : ODD_NAMES);
  // No two contents are alike, so a file that was written has always changed.
  let count = 0;
  const unique = () => `${1000 + count++}`;
  function text() {
    const usual = pick(ENDINGS);
    return unique() + some(1, 4, () => "x".repeat(pick([1, 90])) + (below(6) ? usual : pick(ENDINGS))).join("");
  }
  const ruleFile = (lines: string[]) =>
    pick(["", "", "\ufeff"]) + [...lines, `#${unique()}`].join(pick(["\n", "\r\n"]));
  const ignores = () => ruleFile(some(1, 4, () => pick(["", "", "!"]) + pick(PATTERNS)));
  const attributePattern = () =>
    pick(["*", "*", "[attr]dos", '"sp ace"', '"\\303\\251"', ...some(5, 5, () => pick(PATTERNS))]);
  const attributes = () =>
    ruleFile(some(1, 4, () => `${attributePattern()} ${some(1, 3, () => pick(ATTRIBUTES)).join(" ")}`));
  const rules = () => {
    const [name, content] = below(2) ? [".gitignore", ignores()] : [".gitattributes", attributes()];
    return { path: (below(3) ? folder() : "") + name, content };
  };
  // Never a loop, behind which git keeps files that are gone.
  const target = () => pick([".", "..", "../..", `/nowhere/${unique()}`, `ü/${unique()}`]);

  const files = new Map<string, Entry>();
  function commit(at: string, entry: Entry) {
    const clashes = (other: string) => other.startsWith(`${at}/`) || foldersAbove(at).includes(other);
    if (![...files.keys()].some(clashes)) files.set(at, entry);
  }
  for (const { path, content } of some(2, 7, rules)) commit(path, { mode: "100644", content });
  some(20, 40, () => commit(path(), { mode: below(5) ? "100644" : "100755", content: text() }));
  some(0, 3, () => commit(path(), { mode: "120000", content: target() }));

  const known = [...files.keys()].filter((path) => !path.includes(".git"));
  const fresh = () => known[known.push(path() + (below(12) ? "" : "\udce9")) - 1];
  const either = () => (below(2) ? pick(known) : fresh());
  const writeText = (): Edit => ({ type: "write", path: either(), content: text() });
  const makers: (() => Edit)[] = [
    ...Array(6).fill(writeText),
    () => ({ type: "write", ...rules() }),
    () => ({ type: "write", path: `${pick(known)}/${pick(NAMES)}`, content: text() }),
    () => ({ type: "write", path: pick(foldersAbove(pick(known))) ?? fresh(), content: text() }),
    () => ({ type: "link", path: pick([either(), folder() + pick(FOLDERS)]), content: target() }),
    () => ({ type: "remove", path: pick([...files.keys(), pick(FOLDERS)]) }),
    () => ({ type: "folder", path: either() }),
    () => ({ type: "flip-mode", path: pick(known) }),
    () => ({ type: "same-size", path: pick(known) }),
    () => ({ type: "move", from: pick(known), path: either() }),
  ];
  return { files: Object.fromEntries(files), rounds: [0, 1].map(() => some(8, 24, () => pick(makers)())) };
}
