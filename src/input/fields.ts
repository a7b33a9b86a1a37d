// The parts of every schema here. They read input as forms, YAML and Windows editors give it.
import * as z from "zod";
import { notText } from "./not-text.ts";

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

function trimmed(value: unknown): unknown {
  return typeof value === "string" ? value.trim() : value;
}

/** A form sends numbers and switches as text. */
export function fromText<T extends z.ZodType>(schema: T) {
  const read = (value: unknown) => {
    if (typeof value !== "string") return value;
    // A ticked checkbox sends "on".
    if (/^(?:true|on|false|off)$/i.test(value)) return /^(?:true|on)$/i.test(value);
    return /^[1-9]\d*$/.test(value) ? Number(value) : value;
  };
  return z.preprocess(read, schema);
}

/** Null and blank mean "not set". */
export function optional<T extends z.ZodType>(schema: T) {
  return z.preprocess((value) => (isBlank(value) ? undefined : trimmed(value)), schema.optional()).optional();
}

/** An object in which a misspelt key is an error. */
export function fields<T extends z.ZodRawShape>(shape: T) {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown field; the fields are ${known}${suggestion(issue.keys, Object.keys(shape))}`
        : `must be an object; its fields are ${known}`,
  });
}

function suggestion(given: readonly string[], known: readonly string[]): string {
  const stem = (key: string) => key.toLowerCase().replace(/[_-]|s$/g, "");
  const meant = known.filter((key) => given.some((other) => stem(other) === stem(key)));
  return meant.length > 0 ? `. Did you mean ${meant.join(" and ")}?` : "";
}

export function list<T extends z.ZodType>(entry: T, max: number, min = 0) {
  // A text box that is split into lines ends in blanks.
  const prepare = (value: unknown) =>
    Array.isArray(value) ? value.slice(0, value.findLastIndex((item) => !isBlank(item)) + 1) : value;
  const array = z.array(entry, "must be a list").max(max, `must have at most ${max} entries`);
  return z.preprocess(prepare, min > 0 ? array.min(min, "must not be empty") : array);
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export const anyText = z.string({ error: ({ input }) => notText(input) });

/** Line endings and a byte order mark are the editor's, and must not make a text count as changed. */
export function text(maxBytes: number) {
  // Dropping carriage returns at most halves a text, so a longer one is refused without that work.
  const clean = (value: string) =>
    value.length > 2 * maxBytes + 1 ? value : value.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
  return anyText
    .overwrite(clean)
    .refine((value) => value.length <= maxBytes && byteLength(value) <= maxBytes, {
      error: `must be at most ${maxBytes / 1024} KiB`,
      abort: true,
    })
    .refine((value) => value.trim() !== "", { error: "must not be blank", abort: true })
    .refine((value) => !value.includes("\0"), "must not contain a NUL character; was it saved as UTF-16?");
}

export const flag = fromText(z.boolean("must be true or false"));

const MAX_PHRASE_LENGTH = 200;

export const phrase = anyText
  .trim()
  .min(1, "must not be blank")
  .max(MAX_PHRASE_LENGTH, `must be at most ${MAX_PHRASE_LENGTH} characters`)
  .refine((value) => !/\p{Cc}/u.test(value), "must be one line of text");
