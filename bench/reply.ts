import * as z from "zod";
import { readEntries } from "../src/text/reply.ts";
import { printTargets } from "./tables.ts";

const entry = z.object({ summary: z.string() });

/** Each repeats its middle part to fill the size. */
const REPLIES = {
  'cut off in a string of \\"': ['{"targets": [{"summary": "', 'a\\"', ""],
  'a whole string of \\"': ['{"targets": [{"summary": "', 'a\\"', '"}]}'],
  "brackets that never close": ['{"targets": ', "[", ""],
  "the key again and again": ["", '"targets": [', ""],
  "the key, then only spaces": ['"targets"', " ", ""],
  "many entries": ['{"targets": [', '{"summary": "a"},', "{}]}"],
};

/** The fastest of several readings, which leaves out pauses that are not the reader's. */
function milliseconds([start, middle, end]: string[], bytes: number): number {
  const reply = start + middle.repeat(bytes / middle.length) + end;
  // Both sizes are timed over the same amount of text, so that a busy machine interrupts them alike.
  const repeats = 900_000 / bytes;
  const once = () => {
    const before = performance.now();
    for (let i = 0; i < repeats; i++) readEntries(reply, "targets", entry);
    return (performance.now() - before) / repeats;
  };
  return Math.min(...Array.from({ length: 15 }, once));
}

/** Ten times the text takes about 10 times as long if reading is linear, and 100 times if it is quadratic. */
export async function run(): Promise<void> {
  printTargets(
    Object.entries(REPLIES).map(([name, parts]) => {
      const [large, small] = [milliseconds(parts, 900_000), milliseconds(parts, 90_000)];
      return [`900 kB (${large.toFixed(1)} ms) against 90 kB: ${name}`, large / small, 25];
    }),
  );
}
