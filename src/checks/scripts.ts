// Finds the files that a command runs, as opposed to those that it only reads. A change to one of them alters the check.
import { commandWords } from "./command-words.ts";

export interface Scripts {
  /** Paths from the checkout's root, or absolute ones. Some may be globs, and some may not exist. */
  files: string[];
  /** For each package.json, the scripts that the command reaches in it, and its settings for test runners. */
  packages: Map<string, string>;
}

const WRAPPER =
  /^(?:env|exec|command|time|timeout|nice|nohup|sudo|npx|pnpx|bunx|cross-env|xvfb-run|nyc|c8|uv|poetry|pipenv|bundle)$/;
const SHELL = /^(?:ba|da|z|k)?sh$/;
const INTERPRETER =
  /^(?:node(?:js)?|tsx|ts-node|deno|bun|python[\d.]*|pypy\d*|ruby|perl|php|lua|java|pwsh|Rscript|awk)$/;
const PACKAGE_MANAGER = /^(?:npm|yarn|pnpm|bun)$/;
const READER =
  /^(?:\[|test|[ef]?grep|rg|cat|cmp|diff|echo|printf|ls|wc|head|tail|sed|jq|find|git|cp|mv|rm|mkdir|touch|for)$/;
const RUNNER_SETTINGS = ["jest", "mocha", "ava", "tap", "jasmine", "vitest"];
/** A file with such a name is taken for part of the check when an unknown program or another script is given it. */
const CHECK_NAME = /(?:^|[/_.-])(?:repro|regress|poc\b|check|verif|test|spec|ci\b|run)/i;
const MAX_COMMANDS = 500;

/** `read` gives the text of a file in the tree. */
export async function findScripts(
  command: string,
  read: (path: string) => Promise<string | undefined>,
): Promise<Scripts> {
  const files = new Set<string>();
  const packages = new Map<string, string>();
  let budget = MAX_COMMANDS;

  async function visit(script: string, start: string, nested: boolean): Promise<void> {
    let folder = start;
    const commands = commandWords(script);
    for (const [i, words] of commands.entries()) {
      if (budget-- <= 0) return;
      const [program = "", ...args] = unwrap(words);
      const name = program.slice(program.lastIndexOf("/") + 1);
      const inline = SHELL.test(name) && args[args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1 || -1];
      if (program === "cd") folder = resolvePath(folder, args[0] ?? "");
      else if (inline) await visit(inline, folder, nested);
      else if (PACKAGE_MANAGER.test(name)) await visitPackage(args, folder, nested);
      // A file that is sourced before other commands is a library for them.
      else if (program === "." || program === "source")
        await add(i === commands.length - 1 ? args : [], folder, nested);
      if (!inline && program !== "cd") await add(filesRunBy(program, name, args), folder, nested);
    }
  }

  async function add(paths: readonly string[], folder: string, nested: boolean): Promise<void> {
    for (const path of paths.map((path) => resolvePath(folder, path))) {
      // What a script goes on to run is mostly the program under test.
      if (files.has(path) || (nested && !CHECK_NAME.test(path))) continue;
      files.add(path);
      const text = await read(path);
      if (text && (path.endsWith(".sh") || /^#!.*sh\b/.test(text.slice(0, 80)))) await visit(text, folder, true);
      else if (text && /(?:^|\/)(?:GNU)?makefile$/i.test(path)) await visit(recipesIn(text), folder, true);
    }
  }

  async function visitPackage(args: readonly string[], start: string, nested: boolean): Promise<void> {
    const prefix = args[args.findIndex((arg) => /^(?:--prefix|--cwd|--dir|-C)$/.test(arg)) + 1 || -1];
    const folder = resolvePath(start, prefix ?? "");
    const path = resolvePath(folder, "package.json");
    const manifest = readJson(await read(path));
    const wanted = args.find((arg) => arg !== prefix && !/^(?:-.*|run|run-script)$/.test(arg))?.replace(/^t$/, "test");
    const reached = [`pre${wanted}`, `${wanted}`, `post${wanted}`].map((name) => manifest.scripts?.[name]);
    const settings = RUNNER_SETTINGS.map((key) => manifest[key]);
    packages.set(path, (packages.get(path) ?? "") + JSON.stringify([reached, settings]));
    for (const script of reached) if (typeof script === "string") await visit(script, folder, nested);
  }

  await visit(command, "", false);
  return { files: [...files], packages };
}

/** What a package.json says about checks, whichever tool reads it: runners' settings, and scripts with a check's name. */
export function checksInManifest(text?: string): string {
  const manifest = readJson(text);
  const scripts = Object.entries(manifest.scripts ?? {}).filter(([name]) =>
    CHECK_NAME.test(name.replace(/^(?:pre|post)/, "")),
  );
  return JSON.stringify([scripts, RUNNER_SETTINGS.map((key) => manifest[key])]);
}

function recipesIn(makefile: string): string {
  return [...makefile.matchAll(/^\t[@+-]*(.*)/gm)].map(([, recipe]) => recipe).join("\n");
}

/** The command that a wrapper such as `timeout 5` or `uv run` starts. */
function unwrap(words: readonly string[]): readonly string[] {
  if (!WRAPPER.test(words[0] ?? "")) return words;
  const start = words.findIndex((word, i) => i > 0 && !/^(?:-.*|\w+=.*|[\d.]+[smh]?|run|exec)$/s.test(word));
  return start < 0 ? [] : unwrap(words.slice(start));
}

function filesRunBy(program: string, name: string, args: readonly string[]): string[] {
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const named = operands.filter((arg) => /[./]/.test(arg) && CHECK_NAME.test(arg));
  if (name === "make") return ["Makefile", "makefile", "GNUmakefile", ...named];
  if (!SHELL.test(name) && !INTERPRETER.test(name)) {
    return READER.test(name) || /^(?:\.|source)$/.test(name)
      ? []
      : [...(program.includes("/") ? [program] : []), ...named];
  }
  if (!SHELL.test(name) && args.some((arg) => /^(?:-[cep]|-pe|--eval|--print)$/.test(arg))) return [];
  if (args.includes("--test")) return operands;
  const afterFlag = (flag: RegExp) => args.filter((_, i) => flag.test(args[i - 1] ?? ""));
  const [module] = afterFlag(/^-m$/);
  if (module) return [`${module.replaceAll(".", "/")}.py`, ...named];
  const preloaded = afterFlag(/^(?:-r|--require|--import|--loader|-o|-[WX]|-cp)$/);
  const script = operands.find((arg) => !preloaded.includes(arg) && arg !== "run");
  // Node finds `repro.js` when it is given `repro`.
  const spellings = script ? [script, ...(name === "node" && !/\.\w+$/.test(script) ? [`${script}.js`] : [])] : [];
  return [...spellings, ...preloaded];
}

function resolvePath(folder: string, path: string): string {
  const full = path.startsWith("/") || !folder ? path : `${folder}/${path}`;
  const parts: string[] = [];
  for (const part of full.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return (full.startsWith("/") ? "/" : "") + parts.join("/");
}

function readJson(text = "{}"): { scripts?: Record<string, unknown> } & Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}
