import * as z from "zod";

/** A folder's name as an agent may write it: prompts show it with a slash at the end. */
export const directoryName = z.string().overwrite((name) => name.trim().replace(/^\.\/|\/$/g, ""));

/**
 * The entries of the last JSON array under `key` in an agent's reply. Agents cannot be held to a schema, so it may have
 * prose, a fence or other keys around it. An entry that does not fit is left out.
 */
export function readEntries<T>(reply: string, key: string, entry: z.ZodType<T>): T[] {
  let label: RegExpExecArray | undefined;
  for (const match of reply.matchAll(new RegExp(`"${key}"\\s*:\\s*(?=\\[)`, "g"))) label = match;
  if (!label) return [];
  const text = reply.slice(label.index + label[0].length);
  try {
    const entries: unknown[] = JSON.parse(text.slice(0, arrayLength(text)));
    return entries.flatMap((value) => entry.safeParse(value).data ?? []);
  } catch {
    return [];
  }
}

/**
 * The length of the array that the text starts with, or 0 if it never ends. It looks at each character once, where a
 * regular expression would start again at every quote of a string that was cut off.
 */
function arrayLength(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === "[") depth++;
    else if (character === "]" && --depth === 0) return at + 1;
  }
  return 0;
}
