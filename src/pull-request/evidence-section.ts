import { lastLine } from "../checks/run-command.ts";
import type { Evidence, GateResult } from "../gates/gate.ts";
import type { Plan } from "../plan/types.ts";
import { code, codeBlock, prose, table } from "../text/inert.ts";
import { head, tail } from "../text/plain.ts";

interface Findings {
  task: Plan["task"];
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

  const cell = (run?: Evidence) =>
    run
      ? `${OUTCOMES[run.outcome]} ${prose(run.ending)} ${task.confidential ? "" : code(short(lastLine(run), 200))}`.trim()
      : "not run";
  const pairs = pairRuns(results);
  const commands = pairs.map(({ gate, command, before, after }) => {
    const hidden = task.confidential && (command === task.reproduce || !["verify", "tests"].includes(gate));
    const shown = hidden ? "withheld" : code(short(command, 300));
    return [gate === "tests" ? `${shown} with the new tests` : shown, cell(before), cell(after)];
  });
  const setup = findings.setup ? `, after ${code(short(findings.setup, 300))}` : "";
  const outputs = task.confidential || room < 200 ? [] : pairs.flatMap((pair) => failure(pair, Math.min(room, 2000)));

  return [
    "### Evidence",
    table(["Gate", "Result", "Finding"], verdicts),
    ...(pairs.length
      ? [
          `everyline ran each command itself, in a clean checkout${setup}.${task.confidential ? "" : " Each cell ends with the last line printed."}`,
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
}

/** A row for each command. The control break and `verify` lend each other the run that the other lacks. */
function pairRuns(results: readonly GateResult[]): Pair[] {
  const runsOf = (...gates: string[]) => results.flatMap(({ gate, runs = [] }) => (gates.includes(gate) ? runs : []));
  const gates = new Set(["reproduce", "tests", "verify", ...results.map(({ gate }) => gate)]);
  return [...gates].flatMap((gate) =>
    [...new Set(runsOf(gate).map(({ command }) => command))].map((command) => {
      const runs = gate === "tests" || gate === "verify" ? runsOf("tests", "verify") : runsOf(gate);
      const on = (tree: Evidence["on"]) => runs.find((run) => run.command === command && run.on === tree);
      return { gate, command, before: on(gate === "tests" ? "base with the new tests" : "base"), after: on("change") };
    }),
  );
}

function failure({ gate, before }: Pair, room: number): string[] {
  if (!before?.output || before.outcome === "passed") return [];
  const what = gate === "tests" ? "the new tests fail" : `the ${gate === "reproduce" ? "reproduce " : ""}command fails`;
  return [
    `<details><summary>How ${what} without the change</summary>`,
    codeBlock(tail(before.output, room)),
    "</details>",
  ];
}
