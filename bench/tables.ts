import { columns } from "../src/text/plain.ts";
import type { interleave } from "./measure.ts";

type Result = Awaited<ReturnType<typeof interleave>>[number];

/** Each way's median, and its ratio to the first. */
export function printTimes(results: Result[]): void {
  const rows = results.map(({ name, seconds, range, rounds, cpu, memory }) => [
    name,
    (seconds / results[0].seconds).toFixed(2),
    seconds.toFixed(2),
    range,
    String(rounds),
    cpu ? (cpu / results[0].cpu).toFixed(2) : "",
    (memory / 1e6).toFixed(0),
  ]);
  console.log(`${columns([["way", "ratio", "seconds", "range", "rounds", "CPU ratio", "Node MB"], ...rows])}\n`);
}

/** The seconds that everyline's own report gives for each step. The rest is mostly the removal of the folders. */
export function printSteps(results: Result[]): void {
  for (const { name, seconds, steps } of results.filter(({ steps }) => steps.length > 0)) {
    const rest = steps.reduce((left, [, taken]) => left - taken, seconds);
    const parts = [...steps, ["the rest", rest] as const].map(([step, taken]) => `${step} ${taken.toFixed(2)}`);
    console.log(`${name}: ${parts.join(", ")}`);
  }
  console.log();
}

export function printTargets(targets: [what: string, value: number, limit: number, unit?: string][]): void {
  const rows = targets.map(([what, value, limit, unit = ""]) => [
    what,
    `${value.toFixed(unit ? 1 : 2)} ${unit}`,
    `${limit} ${unit}`,
    value <= limit ? "met" : "MISSED",
  ]);
  console.log(columns([["what", "measured", "limit"], ...rows]));
}
