// Remotes keep these names for ever, and a repeat finds its earlier work by them. No name that is given here may change.
import { refusal } from "../input/parse.ts";
import { digest } from "../text/digest.ts";
import { checkBranchName, MAX_NAME_LENGTH, type NameCheck } from "./check-name.ts";

/** Targets of one repository share a remote: without the line, each push would replace the last. */
export const DEFAULT_TEMPLATE = "everyline/{task}/{line}";

const DIGEST_LENGTH = 12;
/** GitHub's limit on a full ref is 255 bytes. Names are ASCII. */
const MAX_DEFAULT_LENGTH = 255 - "refs/heads/".length;
const MAX_TEMPLATE_LENGTH = 100;

const PLACEHOLDER = /\{(task|line|hash)\}/g;
type Values = Record<"task" | "line" | "hash", string>;

function fill(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (_, name: keyof Values) => values[name]);
}

export function workBranchName(task: string, line: string, template = DEFAULT_TEMPLATE): string {
  const values = { task, line, hash: digest(`${task}/${line}`, DIGEST_LENGTH) };
  const limit = template === DEFAULT_TEMPLATE ? MAX_DEFAULT_LENGTH : MAX_NAME_LENGTH;
  const room = limit - fill(template, { ...values, task: "" }).length;
  // No id has a "+", so a shortened id is never another task's whole one.
  const short = `${task.slice(0, Math.max(room - DIGEST_LENGTH - 1, 1))}+${digest(task, DIGEST_LENGTH)}`;
  return fill(template, { ...values, task: task.length <= room ? task : short });
}

/** Whether the template gives valid names, and another one for every task and line. */
export function checkTemplate(template: string): NameCheck {
  const no = (reason: string) => ({ ok: false, reason }) as const;
  const used = template.match(PLACEHOLDER) ?? [];
  if (template.length > MAX_TEMPLATE_LENGTH) return no(`must be at most ${MAX_TEMPLATE_LENGTH} characters`);
  if (/[{}]/.test(template.replace(PLACEHOLDER, ""))) return no("may hold only {task}, {line} and {hash} in braces");
  if (new Set<string>(used).size < used.length) return no("may hold each of {task}, {line} and {hash} only once");
  if (!/^\w/.test(template)) return no('must start with fixed text, such as "bot/", that tells it from a line');
  // An id has no slash, so a slash shows where it ends. Otherwise task a-b on line c would be task a on line b-c.
  if (!template.includes("{hash}") && !/\{task\}.*\/.*\{line\}|\{line\}.*\/.*\{task\}/.test(template)) {
    return no('must hold {task} and {line} with a "/" between them, or else {hash}, so that no two names are the same');
  }
  return checkBranchName(workBranchName("task", "line", template));
}

/** Whether a branch is named as work branches are: by default, or by the `workBranch` of these settings. */
export function isWorkBranch(name: string, settings?: { workBranch?: string }): boolean {
  const template = settings?.workBranch?.trim() || DEFAULT_TEMPLATE;
  const check = checkTemplate(template);
  if (!check.ok) throw refusal("invalid-settings", "settings", [{ path: ["workBranch"], message: check.reason }]);
  return fitsTemplate(name, DEFAULT_TEMPLATE) || fitsTemplate(name, template);
}

export function fitsTemplate(name: string, template: string): boolean {
  const parts = { task: "[^/]+", line: ".+", hash: `[\\da-f]{${DIGEST_LENGTH}}` };
  return new RegExp(`^${fill(template.replace(/[.+]/g, "\\$&"), parts)}$`).test(name);
}
