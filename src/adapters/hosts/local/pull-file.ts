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
  /** Where the base was when the host last looked. */
  baseCommit: commit,
  draft: z.stringbool("must be true or false").optional(),
  labels: names,
  reviewers: names,
});

export interface PullFile extends z.infer<typeof headerSchema> {
  body: string;
  /** Lines that a person added to the header. */
  notes: string[];
}

const FIELDS = Object.keys(headerSchema.shape) as (keyof typeof headerSchema.shape)[];
const LAYOUT = /^\s*?---[ \t]*(\r\n|\r|\n)(.*?)[\r\n]---[ \t]*(?:\r?\n|\r|$)/s;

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

  const values = new Map<string, unknown>();
  const notes: string[] = [];
  for (const line of header.split(/\r\n|\r|\n/)) {
    const [, name, value = ""] = /^\s*(\w+)\s*:(.*)$/s.exec(line) ?? [];
    const key = [...FIELDS, "formatVersion"].find((field) => field.toLowerCase() === name?.toLowerCase());
    if (key && values.has(key)) throw damaged(`${key} is given twice`);
    if (key) values.set(key, readValue(key, value.trim()));
    else if (line.trim()) notes.push(line);
  }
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

/** Reads a value as it is written here, or as a person would type it. */
function readValue(key: string, typed: string): unknown {
  const value = key === "title" ? typed : typed.replace(/\s+#[^"'\]]*$/, "");
  try {
    if (/^["[]/.test(value)) return JSON.parse(value);
  } catch {
    // Not JSON after all, like the title `[2.x] Fix`.
  }
  if (key !== "labels" && key !== "reviewers") return unquote(value);
  return value
    .replace(/^\[|\]$/g, "")
    .split(",")
    .map(unquote)
    .filter(Boolean);
}

const unquote = (value: string) => value.trim().replace(/^['"‘“](.*)['"’”]$/s, "$1");
