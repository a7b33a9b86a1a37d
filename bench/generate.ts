import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { env, git } from "./git.ts";

const FILES = 5000;
/** Between the points at which the first line and the last one leave the trunk. */
const TRUNK_COMMITS = 400;
/** On each line after it has left. */
const LINE_COMMITS = 30;
const FILES_PER_COMMIT = 3;

/** Makes a bare repository of mostly overlapping lines, the same one every time. Gives the lines. */
export async function generate(path: string, count: number, past = 0): Promise<string[]> {
  const lines = Array.from({ length: count }, (_, i) => `${i + 1}.x`);
  git(".", "init", "--bare", `--initial-branch=${lines.at(-1)}`, path);
  const importer = spawn("git", ["fast-import", "--quiet"], { cwd: path, env, stdio: ["pipe", "inherit", "inherit"] });
  Readable.from(history(lines, past)).pipe(importer.stdin);
  const [code] = await once(importer, "close");
  if (code !== 0) throw new Error("git fast-import failed.");
  return lines;
}

function* history(lines: string[], past: number) {
  const { below, sourceLine, word } = randomText();
  const folders = Array.from({ length: FILES / 10 }, (_, i) => `package${i % 12}/module${i % 84}/${word()}${i}`);
  const paths = Array.from({ length: FILES }, (_, i) => `${folders[below(folders.length)]}/${word()}${i}.js`);
  // Most files are short and a few are long, as in real source.
  const trunk = paths.map(() => Array.from({ length: Math.round(10 * 1.45 ** (below(100) / 10)) }, sourceLine));

  let time = 1_700_000_000;
  const data = (text: string) => `data ${text.length}\n${text}\n`;
  const file = (files: string[][], i: number) => `M 644 inline ${paths[i]}\n${data(files[i].join(""))}`;
  const commit = (branch: string) =>
    `commit refs/heads/${branch}\ncommitter Bench <bench@example.invalid> ${time++} +0000\n${data(sourceLine())}`;
  function* edits(branch: string, files: string[][], commits: number) {
    for (let n = 0; n < commits; n++) {
      yield commit(branch);
      for (const i of Array.from({ length: FILES_PER_COMMIT }, () => below(FILES))) {
        files[i] = files[i].toSpliced(below(files[i].length), 2, sourceLine(), sourceLine(), sourceLine());
        yield file(files, i);
      }
    }
  }

  const newest = lines.at(-1);
  yield commit(newest);
  for (const i of paths.keys()) yield file(trunk, i);
  yield* edits(newest, trunk, past);
  for (const line of lines.slice(0, -1)) {
    yield `reset refs/heads/${line}\nfrom refs/heads/${newest}\n`;
    yield* edits(line, [...trunk], LINE_COMMITS);
    yield* edits(newest, trunk, Math.round(TRUNK_COMMITS / (lines.length - 1)));
  }
  yield* edits(newest, trunk, LINE_COMMITS);
}

/** Seeded text with a small vocabulary, so that it compresses about as well as code. */
function randomText() {
  let state = 1;
  const below = (limit: number) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const letter = () => String.fromCharCode(97 + below(26));
  const words = Array.from({ length: 400 }, () => Array.from({ length: 3 + below(8) }, letter).join(""));
  const word = () => words[below(1 + below(words.length))];
  const sourceLine = () => `${"  ".repeat(below(4))}const ${word()} = ${word()}.${word()}(${word()});\n`;
  return { below, word, sourceLine };
}
