import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type PickLinesOptions, pickLines } from "../../branches/pick-lines.ts";
import { EverylineError } from "../../errors.ts";
import { parse } from "../../input/parse.ts";
import { readSettings, repositorySettingsSchema } from "../../task/settings.ts";
import type { RepositorySettings } from "../../task/types.ts";
import { rootOfCheckout } from "../local-repository.ts";
import { hostOf } from "./connection.ts";
import { type ConfigFields, configSchema, linePattern } from "./schema.ts";
import { readYamlFile } from "./yaml-file.ts";

export const CONFIG_NAME = "everyline.yaml";

export interface Config extends Omit<ConfigFields, "repositories"> {
  repositories: RepositorySettings[];
  /** By repository, where a pattern gives the lines. `withLines` turns it into `maintainedBranches`. */
  patterns: Map<string, PickLinesOptions>;
}

/** The file that was named, or else the one in the working directory, or else the one at the checkout's root. */
export function configPath(given?: string): string {
  const here = resolve(given ?? CONFIG_NAME);
  return given || existsSync(here) ? here : join(rootOfCheckout(process.cwd()) ?? process.cwd(), CONFIG_NAME);
}

/** Reads and checks the file. It asks nothing of a remote. */
export function readConfig(path: string, name = relative(process.cwd(), path)): Config {
  if (!existsSync(path)) {
    const message = `There is no ${name}. Run \`everyline init\` in your repository, or name the file with --config.`;
    throw new EverylineError("invalid-settings", message);
  }
  const file = readYamlFile(path, name, "invalid-settings");
  const config = file.withLines(() => parse(configSchema(dirname(path)), file.value, "invalid-settings", "settings"));
  file.withLines(() => hostOf(config.host), ["host"]);

  const entries = config.repositories.map(takePattern);
  const given = entries.map(({ settings }) => settings as RepositorySettings);
  file.withLines(() => readSettings(given), ["repositories"]);
  const repositories = given.map((settings) => repositorySettingsSchema.parse(settings));

  const patterns = new Map<string, PickLinesOptions>();
  for (const [i, { id, workBranch }] of repositories.entries()) {
    const pattern = entries[i]?.pattern;
    if (!pattern) continue;
    const read = () => {
      const options = { ...parse(linePattern, pattern, "invalid-settings", "settings"), workBranch };
      // With no branches to pick from, this only checks the pattern.
      pickLines([], options);
      return options;
    };
    patterns.set(id, file.withLines(read, ["repositories", i, "maintainedBranches"]));
  }
  return { ...config, repositories, patterns };
}

/** `maintainedBranches` may be `pickLines`' options, or just names with a `*` among them. */
function takePattern(entry: unknown): { settings: unknown; pattern?: unknown } {
  const { maintainedBranches: lines, ...settings } = Object(entry);
  if (!lines) return { settings: entry };
  if (typeof lines === "object" && !Array.isArray(lines)) return { settings, pattern: lines };
  if (String(lines).includes("*")) return { settings, pattern: { pattern: lines } };
  return { settings: { ...settings, maintainedBranches: [lines].flat() } };
}
