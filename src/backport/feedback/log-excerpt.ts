import { head, tail } from "../../text/plain.ts";

/** For each of the two parts: the first failures, and the end. */
const PART_LENGTH = 3000;
const LINE_LENGTH = 500;
/** GitHub's and GitLab's timestamps, and the marks of their folded sections. */
const DECORATION =
  /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?|^section_(?:start|end):\d+:\S*|^##\[(?:end)?group\]/;
const FAILURE =
  /\b(?:\w{0,30}(?:Error|Exception)|error|ERROR|FAIL(?:ED|URE)?|[Ff]ailed|fatal|panic(?:ked)?|not ok|Traceback)\b|[✗✖×●]/;

/** The part of a CI log that tells why it failed: the first failures with the lines around them, and the end. */
export function logExcerpt(log: string): string {
  const all = log
    .split("\n")
    .map((line) => head(line.replace(DECORATION, "").trimEnd(), LINE_LENGTH))
    .filter(Boolean);
  // After its last error, a job on GitHub only cleans up.
  const lines = all.slice(0, all.findLastIndex((line) => line.startsWith("##[error]")) + 1 || undefined);
  const whole = lines.join("\n");
  if (whole.length <= 2 * PART_LENGTH) return whole;

  const before = whole.slice(0, -PART_LENGTH).split("\n");
  const fails = before.map((line) => FAILURE.test(line));
  const isNear = (i: number) => fails.slice(Math.max(0, i - 8), i + 3).includes(true);
  const failures = before.flatMap((line, i) => (isNear(i) ? line : i > 0 && isNear(i - 1) ? "…" : []));
  return `${head(failures.join("\n"), PART_LENGTH)}\n${tail(whole, PART_LENGTH)}`.trim();
}
