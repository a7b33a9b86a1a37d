import * as z from "zod";
import { linesWithVersion } from "../branches/versions.ts";
import { fields, optional, phrase } from "../input/fields.ts";
import { parse } from "../input/parse.ts";
import { namesFor } from "./label-patterns.ts";
import { maintainedLines, repositorySettingsSchema } from "./settings.ts";
import type { RepositorySettings, Target } from "./types.ts";

export interface LabelledTargets {
  /** In the order of the settings, each once. */
  targets: Target[];
  /** Labels that look like a request but name no line: a typo, a retired line, or a state such as `backport-done`. */
  unmatched: string[];
}

const SEPARATOR = /^[\s:/_-]+/;
const USUAL_PREFIX = /^(?:(?:needs?|auto)[\s:/_-]*)?(?:back[ -]?port|cherry[ _-]?pick)/i;

/**
 * Turns labels such as `backport 2.x`, or those of the `labels` setting, into targets. A label reaches only a
 * maintained line or the default branch, since more people may label than may change the settings.
 */
export function targetsFromLabels(
  labels: readonly (string | { name: string })[],
  settings: RepositorySettings,
  options: { /** Replaces `backport` and the other usual words. */ prefix?: string } = {},
): LabelledTargets {
  const labelsSchema = z.array(z.union([z.string(), z.object({ name: z.string() })], "must be text or have a name"));
  const optionsSchema = fields({ prefix: optional(phrase) });
  const repository = parse(repositorySettingsSchema, settings, "invalid-settings", "settings");
  const { prefix } = parse(optionsSchema, options, "invalid-options", "options");
  const wanted = new Set<string>();
  const unmatched: string[] = [];
  for (const entry of parse(labelsSchema, labels, "invalid-options", "labels")) {
    const label = (typeof entry === "string" ? entry : entry.name).trim();
    const { line, isRequest } = readLabel(label, repository, prefix);
    if (line) wanted.add(line);
    else if (isRequest) unmatched.push(label);
  }
  const lines = allLines(repository).filter((line) => wanted.has(line));
  return { targets: lines.map((branch) => ({ repository: repository.id, branch })), unmatched };
}

/** Whether a label asks for a backport, and the line if it names one. */
export function readLabel(
  label: string,
  settings: RepositorySettings,
  prefix = USUAL_PREFIX.exec(label)?.[0],
): { isRequest: boolean; line?: string } {
  const rest = prefix ? afterWord(label, prefix) : "";
  if (Object.keys(settings.labels ?? {}).length === 0) {
    return { isRequest: rest !== "", line: lineNamed(rest, settings) ?? lineNamed(afterWord(rest, "to"), settings) };
  }
  const names = namesFor(label, settings.labels ?? {});
  const line = names.map((name) => findLine(allLines(settings), name)).find(Boolean);
  return { isRequest: rest !== "" || names.length > 0, line };
}

/** The line that a person means by its name, or by a version that no other line has. */
export function lineNamed(name: string, settings: RepositorySettings): string | undefined {
  const lines = allLines(settings);
  const versioned = linesWithVersion(name, lines);
  return findLine(lines, name) ?? (versioned.length === 1 ? versioned[0] : undefined);
}

/** The maintained lines, and then the default branch. */
export function allLines(settings: RepositorySettings): string[] {
  return [...new Set([...maintainedLines(settings), settings.defaultBranch])];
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
