import { isProven } from "../../gates/judge.ts";
import type { PullRequest } from "../../ports/git-host.ts";
import { markOf } from "../../text/digest.ts";
import { inertTitle } from "../../text/inert.ts";
import { head, oneLine } from "../../text/plain.ts";
import type { Run } from "../context.ts";
import type { Outcomes } from "../outcome.ts";
import { fit, limitsOf } from "./fit.ts";
import { type Body, type BodyRecord, readBody, writeBody } from "./layout.ts";
import { linesSection, siblingsOf } from "./lines-section.ts";
import { reportSection, type Story } from "./report-section.ts";

/** Left free in a body, for the notice of later commits and for each other line's row to grow into. */
const NOTICE_ROOM = 200;
const ROW_ROOM = 600;

/** The title and body of a pull request. Where there is one already, what people wrote in it stays. */
export function compose(
  run: Run,
  story: Story,
  progress: Pick<BodyRecord, "work" | "spec" | "done">,
  { outcomes, existing }: { outcomes: Outcomes; existing?: PullRequest },
): { title: string; body: string } {
  const { task, target, commit, results } = story;
  const { shape } = run.options;
  const limits = limitsOf(run.host);
  const old = existing && readBody(existing.body);

  const plainTitle = inertTitle(`[${target.branch}] ${task.title}`);
  const title = head(run.redact(oneLine(shape?.title?.(plainTitle, { task, target }) ?? plainTitle)), limits.title);
  const reproduced = results.some(({ gate, status }) => gate === "reproduce" && status === "passed");
  const frame: Body = {
    before: old ? old.before : (existing?.body.trimEnd() ?? ""),
    record: {
      v: 1,
      commit,
      proven: isProven(results),
      ...(reproduced && { reproduced: markOf(task.reproduce ?? "") }),
      ...(task.confidential && { confidential: true }),
      ...progress,
      title: markOf(title),
    },
    notice: "",
    report: "",
    lines: "",
    after: old?.after ?? "",
  };

  const free = roomIn(run, frame) - NOTICE_ROOM;
  const forLines = Math.min(Math.floor(free / 4), siblingsOf(run.plan, target).length * ROW_ROOM);
  const report = fit(free - forLines, (room) => {
    const text = reportSection(story, room);
    return run.redact(shape?.body?.(text, { task, target }) ?? text).trim();
  });
  const lines = linesSection(run.plan, target, outcomes, {
    old,
    limit: roomIn(run, { ...frame, report }) - NOTICE_ROOM,
  });
  const renamed = existing && markOf(existing.title) !== old?.record.title;
  return { title: renamed ? existing.title : title, body: writeBody({ ...frame, report, lines }) };
}

/** How long one more part of this body may be. */
export function roomIn(run: Run, body: Body): number {
  return limitsOf(run.host).body - writeBody(body).length - "\n\n".length;
}
