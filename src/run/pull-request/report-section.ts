import { lastLine } from "../../gates/command.ts";
import type { Evidence, GateResult } from "../../gates/gate.ts";
import { isProven, proofOf } from "../../gates/judge.ts";
import type { Plan, PlanTarget } from "../../plan/types.ts";
import type { FileChange } from "../../ports/git-engine.ts";
import { code, codeBlock, prose, table } from "../../text/inert.ts";
import { head, tail } from "../../text/plain.ts";
import { kindOf } from "../../workspace/describe-change.ts";

/** What a pull request says of its own change. */
export interface Story {
  task: Plan["task"];
  target: PlanTarget;
  commit: string;
  account: string;
  changes: readonly FileChange[];
  results: readonly GateResult[];
}

const GATES: Record<string, string> = {
  reproduce: "Reproduce",
  tests: "New tests",
  verify: "Verify",
  security: "Security",
  review: "Review",
};
const STATUSES = { passed: "✅ passed", failed: "❌ failed", inconclusive: "⚠️ inconclusive", "not-run": "➖ not run" };
const TREES = { base: "before", "base with the new tests": "before, with the new tests", change: "after" };

/** As `room` shrinks, the specification gives way first, then the account and long output. The evidence stays. */
export function reportSection(story: Story, room: number): string {
  const { task, target, results } = story;
  const spec = task.confidential ? "Withheld: this task is confidential." : cut(task.spec, room, codeBlock);
  return [
    `**${isProven(results) ? "Proven" : "Unproven"} on ${code(target.branch)}.** ${proofOf(results)}`,
    target.createFrom && `This task started ${code(target.branch)} from ${code(target.createFrom)}.`,
    "### What changed on this line",
    !task.confidential && story.account && `> ${prose(head(story.account, Math.min(room, 4000)))}`,
    files(story.changes, Math.min(20, Math.floor(room / 100))),
    "### Evidence",
    ...evidence(story, room),
    "### Specification",
    spec,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function cut(text: string, room: number, markUp: (text: string) => string): string {
  if (text.length <= room) return markUp(text);
  return `${room > 0 ? `${markUp(head(text, room))}\n\n` : ""}Cut to fit the git host's limit.`;
}

function files(changes: readonly FileChange[], most: number): string {
  const items = changes.slice(0, most).map((change) => `- ${code(tail(change.path, 200))} (${kindOf(change)})`);
  if (changes.length > most) items.push(`- ${changes.length - most} ${most ? "more " : ""}changed in the diff`);
  return items.join("\n");
}

function evidence({ task, commit, results }: Story, room: number): string[] {
  const short = (text: string, most: number) => head(text, Math.max(80, Math.min(room, most)));
  const order = (gate: string) => (Object.hasOwn(GATES, gate) ? Object.keys(GATES).indexOf(gate) : 99);
  const gates = results.toSorted((a, b) => order(a.gate) - order(b.gate));
  const name = (gate: string) => (Object.hasOwn(GATES, gate) ? (GATES[gate] ?? gate) : prose(gate));
  // A review's reason is the agent's, and a host's gate may quote anything.
  const isPublic = (gate: string) => !task.confidential || (gate !== "review" && Object.hasOwn(GATES, gate));
  const verdicts = gates.map(({ gate, status, summary }) => [
    name(gate),
    STATUSES[status],
    isPublic(gate) ? prose(short(summary, 600)) : "Withheld.",
  ]);

  const runs = gates.flatMap(({ gate, runs = [] }) => runs.map((run) => ({ gate, run })));
  const commands = runs.map(({ gate, run }) => [
    isPublic(gate) &&
    !(task.confidential && run.command === task.reproduce) &&
    !(task.confidential && gate === "reproduce")
      ? code(short(run.command, 300))
      : "withheld",
    TREES[run.on],
    prose(run.ending),
    task.confidential ? "withheld" : code(short(lastLine(run), 200)),
  ]);
  const failures = runs.filter(
    ({ run }) => !task.confidential && room >= 200 && run.outcome !== "passed" && run.output,
  );

  return [
    table(["Gate", "Result", "Finding"], verdicts),
    runs.length
      ? `everyline ran these itself, in clean checkouts. "After" is commit ${commit.slice(0, 10)}.`
      : `No commands were run on commit ${commit.slice(0, 10)}.`,
    runs.length ? table(["Command", "When", "Ended", "Last line"], commands) : "",
    ...failures.map(({ gate, run }) => output(gate, run, Math.min(room, 2000))),
  ];
}

function output(gate: string, run: Evidence, room: number): string {
  const what =
    gate === "tests" && run.on !== "base"
      ? "the new tests fail"
      : `the ${gate === "reproduce" ? "reproduce " : ""}command fails`;
  const summary = `How ${what} ${run.on === "change" ? "with" : "without"} the change`;
  return `<details><summary>${summary}</summary>\n\n${codeBlock(tail(run.output, room))}\n\n</details>`;
}
