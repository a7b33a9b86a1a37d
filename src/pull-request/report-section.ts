import { kindOf } from "../change/describe-change.ts";
import type { GateResult } from "../gates/gate.ts";
import { isProven, proofOf } from "../gates/proof.ts";
import type { Plan, PlanTarget } from "../plan/types.ts";
import type { FileChange } from "../ports/git-engine.ts";
import { code, codeBlock, prose } from "../text/inert.ts";
import { head, printable, tail, wrap } from "../text/plain.ts";
import { evidenceSection } from "./evidence-section.ts";

/** What a pull request says of its own change. */
export interface Story {
  task: Plan["task"];
  target: PlanTarget;
  /** The line's `setup` command, with secrets masked. */
  setup: string;
  commit: string;
  account: string;
  changes: readonly FileChange[];
  results: readonly GateResult[];
}

/** As `room` shrinks, the specification gives way first, then the account and long output. The evidence stays. */
export function reportSection(story: Story, room: number): string {
  const { task, target, results } = story;
  const spec = task.confidential ? "Withheld: this task is confidential." : specification(task.spec, room);
  return [
    `**${isProven(results) ? "Proven" : "Unproven"} on ${code(target.branch)}.** ${proofOf(results)}`,
    target.createFrom && `This task started ${code(target.branch)} from ${code(target.createFrom)}.`,
    "### What changed on this line",
    !task.confidential &&
      story.account &&
      `In the agent's words:\n\n> ${prose(head(story.account, Math.min(room, 4000)))}`,
    files(story.changes, Math.min(20, Math.floor(room / 100))),
    evidenceSection(story, room),
    "### Specification",
    spec,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function specification(spec: string, room: number): string {
  // A code block scrolls sideways, which would hide most of a paragraph.
  const block = room > 0 ? codeBlock(wrap(printable(head(spec, room)), 100)) : "";
  return spec.length <= room ? block : `${block}\n\nCut to fit the git host's limit.`.trimStart();
}

function files(changes: readonly FileChange[], most: number): string {
  const items = changes.slice(0, most).map((change) => `- ${code(tail(change.path, 200))} (${kindOf(change)})`);
  if (changes.length > most) items.push(`- ${changes.length - most} ${most ? "more " : ""}changed in the diff`);
  return items.join("\n");
}
