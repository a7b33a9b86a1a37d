import * as z from "zod";
import { EverylineError } from "../../errors.ts";

const NO_FOLDER = "must be a folder's path";
const NO_DEPTH = 'must be a whole number of commits, at least 1, or "full"';

export const folder = z.string(NO_FOLDER).min(1, NO_FOLDER);
export const history = z.union([z.int32(NO_DEPTH).min(1, NO_DEPTH), z.literal("full")], NO_DEPTH).default(50);

export function parseOptions<T>(engine: string, schema: z.ZodType<T>, options: unknown): T {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => ({ path: path.map(String), message }));
  const list = issues.map(({ path, message }) => [...path, message].join(" ")).join("; ");
  throw new EverylineError("invalid-options", `${engine}: ${list}.`, { issues });
}
