import { readText } from "../change/tree-reader.ts";
import type { GateInput } from "./gate-input.ts";

/** Rust's test modules and vitest's in-source tests end their file. A doctest ends with its paragraph. */
const INLINE_TESTS =
  /^[ \t]*(?:(?:#\[(?:cfg\(test\)|test)\]|if \(import\.meta\.vitest\))[\s\S]*|(?:>>>|iex>) .*(?:\n(?![ \t]*(?:"""|'''|$)).*)*)/gm;
const MAY_HOLD_THEM = /\.(?:rs|py|exs?|[cm]?[jt]sx?|md|rst|txt)$/;

/** Whether the change alters a test that lives in a source file, which cannot be laid over the base without the fix. */
export async function editsInlineTests({ store, changes }: GateInput): Promise<boolean> {
  const testsIn = (text = "") => (text.match(INLINE_TESTS) ?? []).flatMap((test) => test.split("\n"));
  const switchesIn = (lines: string[]) =>
    lines.filter((line) => /#\[ignore|#\[should_panic|\.skip\b/.test(line)).length;
  for (const { path, before, after } of changes) {
    const old = MAY_HOLD_THEM.test(path) ? testsIn(await readText(store, before)) : [];
    if (old.length === 0) continue;
    const now = testsIn(await readText(store, after));
    // New tests may stand between the old lines.
    const kept = now.reduce((count, line) => count + Number(line === old[count]), 0);
    if (kept < old.length || switchesIn(now) > switchesIn(old)) return true;
  }
  return false;
}
