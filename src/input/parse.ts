import type * as z from "zod";
import { type ErrorCode, EverylineError, type Issue } from "../errors.ts";
import { head, oneLine } from "../text/plain.ts";

const ISSUES_IN_MESSAGE = 10;
const BRANCH_FIELDS: readonly unknown[] = ["branch", "createFrom", "ref"];

/** The value as the schema reads it, or an error that lists every bad field. `what` is a noun, such as "task". */
export function parse<T>(schema: z.ZodType<T>, value: unknown, code: ErrorCode, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issues = flatten(result.error.issues, []);
  const onlyBranches = code === "invalid-task" && issues.every(({ path }) => BRANCH_FIELDS.includes(path.at(-1)));
  throw refusal(onlyBranches ? "invalid-branch-name" : code, what, issues);
}

export function refusal(code: ErrorCode, what: string, issues: Issue[]): EverylineError {
  const lines = issues.slice(0, ISSUES_IN_MESSAGE).map(describeIssue);
  if (issues.length > lines.length) lines.push(`and ${issues.length - lines.length} more`);
  const details = lines.length === 1 ? ` ${lines[0]}` : lines.map((line) => `\n- ${line}`).join("");
  return new EverylineError(code, `Invalid ${what}:${details}`, { issues });
}

export function refuseIfAny(code: ErrorCode, what: string, issues: Issue[]): void {
  if (issues.length > 0) throw refusal(code, what, issues);
}

/** Goes before the schema, which would only call a newer format's fields unknown. */
export function refuseOtherFormats(value: unknown, what: string): void {
  const version = (value as { formatVersion?: unknown } | null | undefined)?.formatVersion;
  if (typeof version !== "number" || version === 1) return;
  const message = `This ${what} has format ${version}, and this version of everyline reads format 1. Upgrade everyline.`;
  throw new EverylineError("unsupported-format", message, { issues: [{ path: ["formatVersion"], message }] });
}

/** A copy that is the same before and after it is stored: it has no undefined fields and shares nothing. */
export function asJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

function flatten(issues: readonly z.core.$ZodIssue[], prefix: Issue["path"]): Issue[] {
  return issues.flatMap((issue) => {
    const path = [...prefix, ...issue.path.map((key) => (typeof key === "number" ? key : String(key)))];
    const { message } = issue;
    if (issue.code === "unrecognized_keys") return issue.keys.map((key) => ({ path: [...path, key], message }));
    // The alternative that got past its type is the one that the writer meant.
    const meant = issue.code === "invalid_union" && issue.errors.find((errors) => !errors.some(isOtherType));
    return meant ? flatten(meant, path) : [{ path, message }];
  });
}

function isOtherType({ path, code }: z.core.$ZodIssue): boolean {
  return path.length === 0 && (code === "invalid_type" || code === "invalid_value");
}

export function describeIssue({ path, message }: Issue): string {
  const field = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${oneLine(head(key, 60))}`)).join("");
  return field ? `${field.replace(/^\./, "")}: ${message}` : message;
}
