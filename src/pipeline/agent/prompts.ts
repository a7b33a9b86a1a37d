import * as z from "zod";
import { transcript } from "../../checks/run-command.ts";
import type { Plan } from "../../plan/types.ts";
import { markOf } from "../../text/digest.ts";
import { fenced, head, oneLine, tail } from "../../text/plain.ts";
import { directoryName, readEntries } from "../../text/reply.ts";
import type { CheckedOut } from "../check-out.ts";
import type { Outcomes } from "../outcome.ts";
import { judgementOf, type States } from "./target-state.ts";

/** The plan's instructions, and what this attempt found in each folder. */
export function implementPrompt(
  plan: Plan,
  folders: readonly CheckedOut[],
  outcomes: Outcomes,
  absent: readonly string[],
): string {
  const byDirectory = new Map(folders.map((item) => [item.job.target.directory, item]));
  const notes = plan.targets.flatMap(({ directory }) => {
    if (absent.includes(directory)) return [];
    const item = byDirectory.get(directory);
    if (item) return `- ${directory}: ${situation(item)}`;
    const finished = outcomes.get(directory)?.status !== "failed";
    return `- ${directory}: ${finished ? "already finished" : "not part of this attempt"}. Read it, but do not change it.`;
  });
  const failing = folders.find(({ before }) => before?.outcome === "failed");
  return [
    plan.instructions.trimEnd(),
    "## Where things stand",
    [...notes, ...absent.map((directory) => `- ${directory}: not there, since its branch does not exist.`)].join("\n"),
    ...(failing?.before
      ? [`In ${failing.job.target.directory}, it fails like this:`, fenced(tail(transcript(failing.before.run), 3000))]
      : []),
    "## Your reply",
    replyFormat([...byDirectory.keys()]),
  ].join("\n\n");
}

function situation({ job, before, baseline }: CheckedOut): string {
  const done = job.target.feedback?.filter((text) => job.revises?.done.includes(markOf(text))) ?? [];
  const findings = {
    failed: "It is affected: the reproduce command fails on its base.",
    passed: "It seems unaffected: the reproduce command passes on its base.",
    flaky: "The reproduce command is flaky here, so judge from the code.",
    broken: "The reproduce command could not be run here, so judge from the code.",
    unprepared: "The reproduce command could not be run here, so judge from the code.",
  };
  return [
    job.revises
      ? "revise it. It holds this task's earlier work and any commits that people added. Keep those, and change only " +
        "what the specification as it now stands, or new feedback, calls for."
      : "yours to work on.",
    before && findings[before.outcome],
    baseline.skip.length > 0 &&
      `Setup made these folders, so nothing in them is part of the change: ${head(JSON.stringify(baseline.skip), 500)}.`,
    ...done.map((text) => `The feedback ${JSON.stringify(head(oneLine(text), 80))} is already carried out.`),
  ]
    .filter(Boolean)
    .join(" ");
}

export function repairPrompt(failing: States): string {
  const failures = failing.flatMap((state) => {
    const failure = judgementOf(state)?.failure;
    return failure ? { directory: state.job.target.directory, failure } : [];
  });
  return [
    "These folders did not pass. Each was checked on a clean checkout of what git would record, so ignored files and " +
      "anything outside the folder were not there. Fix the cause: do not weaken a check or a test. Leave the other " +
      "folders as they are.",
    ...failures.map(({ directory, failure: { code, summary, detail } }) =>
      [`## ${directory}: ${code}`, fenced([summary, detail].filter(Boolean).join("\n\n"))].join("\n\n"),
    ),
    "## Your reply",
    replyFormat(failures.map(({ directory }) => directory)),
  ].join("\n\n");
}

function replyFormat(directories: readonly string[]): string {
  const entries = directories.map(
    (directory) => `  {"directory": "${directory}", "changed": true or false, "summary": ...}`,
  );
  return [
    "End your reply with one JSON block of this form. Each summary is a string of two to four plain sentences for " +
      "the pull request's reviewer: what the whole change to that line is and why it differs from the other lines', " +
      "or why you left the line alone. Call lines by their branch names, and do not mention another repository.",
    fenced(`{"targets": [\n${entries.join(",\n")}\n]}`, "json"),
  ].join("\n\n");
}

const accountSchema = z.object({ directory: directoryName, summary: z.string(), changed: z.boolean().catch(false) });

/** What the agent said of a folder. A reply in plain words stands for every folder where `plainWillDo`. */
export function readAccounts(reply: string, plainWillDo: boolean) {
  const entries = readEntries(reply, "targets", accountSchema);
  return (directory: string): { summary: string; changed: boolean } | undefined => {
    if (entries.length || !plainWillDo) return entries.find((entry) => entry.directory === directory);
    const about = reply.split("\n").filter((line) => line.includes(directory));
    const paragraphs = reply.trim().split(/\n\s*\n/);
    return { summary: about.join(" ") || (paragraphs.at(-1) ?? ""), changed: false };
  };
}
