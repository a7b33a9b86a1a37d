import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { EverylineError } from "../../../errors.ts";

const commit = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/, "must be a full commit id");
const names = z.array(z.string(), 'must be a list such as ["one", "two"]').optional();
const text = z.string("is missing");

const headerSchema = z.object({
  state: text.toLowerCase().pipe(z.enum(["open", "closed", "merged"], "must be open, closed or merged")),
  title: text,
  repository: text,
  head: text,
  base: text,
  headCommit: commit,
  /** Where the base was when the host last saw it open. */
  baseCommit: commit,
  mergeCommit: commit.optional(),
  /** A time, by which pull requests in different folders are ordered. */
  opened: text.optional(),
  draft: z.stringbool("must be true or false").optional(),
  labels: names,
  reviewers: names,
  assignees: names,
  milestone: text.optional(),
});

export interface PullFile extends z.infer<typeof headerSchema> {
  body: string;
  /** Lines that a person added to the header. */
  notes: string[];
}

const FIELDS = Object.keys(headerSchema.shape) as (keyof typeof headerSchema.shape)[];
const LAYOUT = /^\s*?---[ \t]*(\r\n|\r|\n)(.*?)[\r\n]---[ \t]*(?:\r?\n|\r|$)/s;
/** A value that goes on in the next lines: none yet, a block of text, or an open quote or bracket. */
const UNFINISHED = /^(?:[|>][-+]?|"[^"]*|'[^']*|\[[^\]]*)?$/;

/** Markdown with front matter. Values are written as JSON, which is also YAML and keeps any title on one line. */
export function formatPullFile(pull: PullFile): string {
  const fields = FIELDS.filter((key) => pull[key] !== undefined).map(
    (key) => `${key}: ${key === "state" ? pull.state : JSON.stringify(pull[key])}`,
  );
  return ["---", ...fields, "formatVersion: 1", ...pull.notes, "---", pull.body, ""].join("\n");
}

export function parsePullFile(content: string, path: string): PullFile {
  const damaged = (problem: string) =>
    new EverylineError("host-failed", `Cannot read the pull request in ${path}: ${problem}. Mend the file.`);
  const [frontMatter, newline = "\n", header = ""] = LAYOUT.exec(content) ?? [];
  if (!frontMatter) throw damaged("it does not start with a header between two lines of ---, in UTF-8");

  const { fields, notes } = splitHeader(header);
  const twice = fields.find(({ key }, i) => fields.findIndex((other) => other.key === key) < i);
  if (twice) throw damaged(`${twice.key} is given twice`);
  const values = new Map(fields.map(({ key, typed }) => [key, readValue(key, typed)]));
  if (values.get("formatVersion") !== "1") {
    throw new EverylineError(
      "unsupported-format",
      `${path} does not have formatVersion 1. Mend it, or upgrade everyline.`,
    );
  }
  const { data, error } = headerSchema.safeParse(Object.fromEntries(values));
  if (!data) throw damaged(error.issues.map((issue) => `${issue.path.join(".")} ${issue.message}`).join("; "));

  // The header shows whether an editor has converted the line endings. Otherwise those in the body are its own.
  const body = content.slice(frontMatter.length).replaceAll(newline, "\n").replace(/\n$/, "");
  return { ...data, notes, body };
}

/** People's notes need not be YAML, so the header is not parsed as one document: each field's value is parsed alone. */
function splitHeader(header: string) {
  const fields: { key: string; typed: string }[] = [];
  const notes: string[] = [];
  let unfinished: { typed: string } | undefined;
  for (const line of header.split(/\r\n|\r|\n/).filter((line) => line.trim())) {
    const [, name, value = ""] = /^\s*(\w+)\s*:(.*)$/s.exec(line) ?? [];
    const key = [...FIELDS, "formatVersion"].find((field) => field.toLowerCase() === name?.toLowerCase());
    if (key) {
      const field = { key, typed: value.trim() };
      fields.push(field);
      unfinished = UNFINISHED.test(field.typed) ? field : undefined;
    } else if (unfinished && /^[\s\]-]/.test(line)) unfinished.typed += `\n ${line}`;
    else {
      notes.push(line);
      unfinished = undefined;
    }
  }
  return { fields, notes };
}

/** Reads YAML in which every scalar is text, so that `3.10` stays `3.10`. What is not such YAML is taken as typed. */
function readValue(key: string, typed: string): unknown {
  const value = asYaml(typed);
  if (["labels", "reviewers", "assignees"].includes(key)) {
    if (Array.isArray(value) && value.every((name) => typeof name === "string") && !/^\[\s*[‘“]/.test(typed))
      return value;
    return typed
      .replace(/^\[|\]?(?:\s+#[^"'\]]*)?$/g, "")
      .split(",")
      .map(unquote)
      .filter(Boolean);
  }
  // In a title without quotes, such as `Fix #7`, YAML would take the rest for a comment.
  if (typeof value !== "string" || (key === "title" && /^[^"'|>\n]/.test(typed))) return unquote(typed);
  return /^[‘“]/.test(typed) ? unquote(value) : value;
}

function asYaml(typed: string): unknown {
  try {
    return parseYaml(`value: ${typed}`, { schema: "failsafe", logLevel: "error" }).value;
  } catch {
    return undefined;
  }
}

const unquote = (value: string) => value.trim().replace(/^['"‘“](.*)['"’”]$/s, "$1");
