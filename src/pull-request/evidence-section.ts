import { lastLine } from "../checks/run-command.ts";
import type { Evidence, GateResult } from "../gates/gate.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import { code, codeBlock, prose, table } from "../text/inert.ts";
import { head, tail } from "../text/plain.ts";

interface Findings {
  task: Plan["task"];
  target: PlanTarget;
  setup: string;
  commit: string;
  results: readonly GateResult[];
}

/** In the order shown. A host's gates follow. */
const GATES = new Map([
  ["reproduce", "Reproduce"],
  ["tests", "New tests"],
  ["verify", "Verify"],
  ["security", "Security"],
  ["review", "Review"],
]);
// The no-break space keeps each word beside its sign in a narrow column.
const STATUSES = {
  passed: "✅\u00a0passed",
  failed: "❌\u00a0failed",
  inconclusive: "⚠️\u00a0inconclusive",
  "not-run": "➖\u00a0not run",
};
const OUTCOMES = { passed: "🟢", failed: "🔴", broken: "⚠️" };

/** However small `room` gets, every gate and command keeps its row. */
export function evidenceSection(findings: Findings, room: number): string {
  const { task, commit, results } = findings;
  const short = (text: string, most: number) => head(text, Math.max(80, Math.min(room, most)));
  const own = [...GATES.keys()].flatMap((name) => results.filter(({ gate }) => gate === name));
  const verdicts = [...own, ...results.filter(({ gate }) => !GATES.has(gate))].map(({ gate, status, summary }) => [
    GATES.get(gate) ?? prose(gate),
    STATUSES[status],
    // A review's reason is the agent's, and a host's gate may quote anything.
    task.confidential && (gate === "review" || !GATES.has(gate)) ? "Withheld." : prose(short(summary, 600)),
  ]);

  const cell = (run: Evidence | undefined, finding?: string) =>
    run
      ? `${OUTCOMES[run.outcome]} ${prose(run.ending)} ${task.confidential ? "" : (finding ?? code(short(telling(run), 200)))}`.trim()
      : "not run";
  const pairs = pairRuns(results);
  const commands = pairs.map(({ command, before, after, fixed }) => {
    const isLines = command === findings.target.checks.verify && command !== task.reproduce;
    const shown = task.confidential && !isLines ? "withheld" : code(short(command, 300));
    const label = before?.on === "base with the new tests" ? `${shown} with the new tests` : shown;
    const named = fixed && nameList(fixed, Math.min(5, Math.floor(room / 400)));
    return [label, cell(before, named && `Failing: ${named}`), cell(after, named && `Passing: ${named}`)];
  });
  const setup = findings.setup ? `, after ${code(short(findings.setup, 300))}` : "";
  const outputs = task.confidential || room < 200 ? [] : pairs.flatMap((pair) => failure(pair, Math.min(room, 2000)));

  return [
    "### Evidence",
    table(["Gate", "Result", "Finding"], verdicts),
    ...(pairs.length
      ? [
          `everyline ran each command itself, in a clean checkout${setup}.`,
          table(["Command", "Before", `After (${commit.slice(0, 10)})`], commands),
        ]
      : []),
    ...outputs,
  ].join("\n\n");
}

interface Pair {
  gate: string;
  command: string;
  before?: Evidence;
  after?: Evidence;
  /** The tests that went from failing to passing. */
  fixed?: string[];
}

/** A row for each command of each gate. A row that would repeat an earlier one is left out. */
function pairRuns(results: readonly GateResult[]): Pair[] {
  const order = (gate: string) => (["reproduce", "tests", "verify"].indexOf(gate) + 4) % 4;
  const pairs = results
    .toSorted((a, b) => order(a.gate) - order(b.gate))
    .flatMap(({ gate, runs = [], tests }) =>
      [...new Set(runs.map(({ command }) => command))].map((command) => {
        const side = (isChange: boolean) =>
          runs.findLast((run) => run.command === command && (run.on === "change") === isChange);
        return { gate, command, before: side(false), after: side(true), fixed: tests?.fixed };
      }),
    );
  const isSame = (a: Pair, b: Pair) => a.command === b.command && a.before?.on === b.before?.on;
  return pairs.filter((pair) => pairs.find((other) => isSame(other, pair)) === pair);
}

/** The last line that says something. A TAP stream ends in figures such as its duration, so its counts stand for it. */
function telling(run: Evidence): string {
  const counts = [...run.output.matchAll(/^# (pass|fail) +(\d+)$/gm)].slice(-2);
  // Node ends a crash with its own version, so there the error's first line is taken.
  const crash = /\nNode\.js v[\d.]+$/.test(run.output) && run.output.match(/^\w*Error\b.*/m)?.[0];
  return counts.map(([, word, n]) => `${word} ${n}`).join(", ") || crash || lastLine(run);
}

/** Up to `most` names, and how many more there are. */
export function nameList(names: readonly string[], most: number): string {
  const shown = names.slice(0, most).map((name) => code(head(name, 150)));
  // A gate's result holds at most 100.
  const rest = `${names.length - shown.length}${names.length >= 100 ? " or more" : ""}`;
  if (shown.length === 0) return `${rest}, not named here`;
  return shown.join(", ") + (names.length > shown.length ? ` and ${rest} besides` : "");
}

function failure({ gate, before }: Pair, room: number): string[] {
  if (!before?.output || before.outcome === "passed") return [];
  const what =
    before.on === "base with the new tests"
      ? "the new tests fail"
      : `the ${gate === "reproduce" ? "reproduce " : ""}command fails`;
  return [
    `<details><summary>How ${what} without the change</summary>`,
    codeBlock(tail(before.output, room)),
    "</details>",
  ];
}
