// Compiling the command, zod and the secret scanner takes longer than a quick verb's own work, and Node 20 has no compile
// cache. So the build bundles those verbs as one script, whose compiled code is kept between runs.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { cacheFile } from "./cache-file.ts";

const BUNDLE = fileURLToPath(new URL("quick-verbs.cjs", import.meta.url));
/** The bundle leaves out git and the gates, which the other verbs need. */
const QUICK =
  /^(?:brief|join|wait|note|leave|add|depend|claim|assume|park|release|return|reopen|show|history|journal|report)$/;

export async function startBoard(args: string[]): Promise<number> {
  const verb = args.find((word, i) => !word.startsWith("-") && !/^--(?:dir|as)$/.test(args[i - 1] ?? "")) ?? "";
  if (!QUICK.test(verb) || !existsSync(BUNDLE)) return (await import("./main.ts")).runBoard(args);

  const source = readFileSync(BUNDLE);
  const build = crc32(source);
  const folder = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  // One per verb, since it holds only the functions that have run. V8 itself rejects another version's code.
  const cache = cacheFile(join(folder, "everyline", `board-${verb}`), build);
  const cachedData = cache.read();
  const script = new Script(`(function (require, module) {${source}\n})`, { filename: BUNDLE, cachedData });
  const module = {} as { exports: typeof import("./main.ts") };
  script.runInThisContext()(createRequire(BUNDLE), module);
  const exitCode = await module.exports.runBoard(args, build);
  if (exitCode === 0 && (!cachedData || script.cachedDataRejected)) cache.write(script.createCachedData());
  return exitCode;
}
