import * as z from "zod";
import { fields, optional, phrase } from "../input/fields.ts";
import { parse } from "../input/parse.ts";
import { maintainedLines, repositorySettingsSchema } from "./settings.ts";
import type { RepositorySettings, Target } from "./types.ts";

export interface LabelledTargets {
  /** In the order of the settings, each once. */
  targets: Target[];
  /** Labels that have the prefix but name no line: a typo, a retired line, or a state such as `backport-done`. */
  unmatched: string[];
}

const SEPARATOR = /^[\s:/_-]+/;

/**
 * Turns labels such as `backport 2.x`, `backport/2.x` and `Backport-to-2.x` into targets. A label reaches only a
 * maintained line or the default branch, since more people may label than may change the settings.
 */
export function targetsFromLabels(
  labels: readonly (string | { name: string })[],
  settings: RepositorySettings,
  options: { /** The default is `"backport"`. */ prefix?: string } = {},
): LabelledTargets {
  const labelsSchema = z.array(z.union([z.string(), z.object({ name: z.string() })], "must be text or have a name"));
  const optionsSchema = fields({ prefix: optional(phrase) });
  const repository = parse(repositorySettingsSchema, settings, "invalid-settings", "settings");
  const { prefix = "backport" } = parse(optionsSchema, options, "invalid-options", "options");
  const lines = [...new Set([...maintainedLines(repository), repository.defaultBranch])];
  const wanted = new Set<string>();
  const unmatched: string[] = [];
  for (const entry of parse(labelsSchema, labels, "invalid-options", "labels")) {
    const label = (typeof entry === "string" ? entry : entry.name).trim();
    const rest = afterWord(label, prefix);
    if (!rest) continue;
    const line = findLine(lines, rest) ?? findLine(lines, afterWord(rest, "to"));
    if (line) wanted.add(line);
    else unmatched.push(label);
  }
  const targets = lines.filter((line) => wanted.has(line)).map((branch) => ({ repository: repository.id, branch }));
  return { targets, unmatched };
}

/** What follows the word and its separators. Empty where the text starts otherwise, as "backported" does. */
function afterWord(text: string, word: string): string {
  if (text.slice(0, word.length).toLowerCase() !== word.toLowerCase()) return "";
  const rest = text.slice(word.length);
  return /[a-z\d]$/i.test(word) && !SEPARATOR.test(rest) ? "" : rest.replace(SEPARATOR, "");
}

/** Git hosts ignore case in labels, so another case will do where it leaves no doubt. */
function findLine(lines: readonly string[], name: string): string | undefined {
  const alike = lines.filter((line) => line.toLowerCase() === name.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find((line) => line === name);
}
