import * as z from "zod";

/** A folder's name as an agent may write it: prompts show it with a slash at the end. */
export const directoryName = z.string().overwrite((name) => name.trim().replace(/^\.\/|\/$/g, ""));

/**
 * The entries of the last JSON array under `key` in an agent's reply. Agents cannot be held to a schema, so it may have
 * prose, a fence or other keys around it. An entry that does not fit is left out.
 */
export function readEntries<T>(reply: string, key: string, entry: z.ZodType<T>): T[] {
  const label = [...reply.matchAll(new RegExp(`"${key}"\\s*:\\s*(?=\\[)`, "g"))].at(-1);
  if (!label) return [];
  const text = reply.slice(label.index + label[0].length);
  let depth = 0;
  for (const token of text.matchAll(/"(?:[^"\\]|\\.)*"|[[\]]/g)) {
    if (token[0] === "[") depth++;
    if (token[0] !== "]" || --depth > 0) continue;
    try {
      const entries: unknown[] = JSON.parse(text.slice(0, token.index + 1));
      return entries.flatMap((value) => entry.safeParse(value).data ?? []);
    } catch {
      break;
    }
  }
  return [];
}
