import pMap from "p-map";
import { messageOf } from "../errors.ts";
import type { PlanTarget } from "../plan/types.ts";
import { IO_CONCURRENCY, type Run } from "./context.ts";
import type { Outcome, Outcomes } from "./outcome.ts";
import { roomIn } from "./pull-request/compose.ts";
import { type Body, readBody, writeBody } from "./pull-request/layout.ts";
import { linesSection } from "./pull-request/lines-section.ts";
import { findPullRequest } from "./sight.ts";

/** Brings everyline's part of each open pull request up to date. One that cannot be updated gets a warning. */
export async function refresh(run: Run, outcomes: Outcomes): Promise<void> {
  const isOpen = (outcome?: Outcome) => outcome?.status !== "unchanged" && outcome?.pullRequest?.state === "open";
  const open = run.plan.targets.filter(({ directory }) => isOpen(outcomes.get(directory)));
  if (open.length === 0) return;
  const rows = await withOthersWork(run, outcomes);

  for (const target of open) {
    const outcome = outcomes.get(target.directory);
    if (!outcome || outcome.status === "unchanged") continue;
    try {
      // Read at the last moment, since the write replaces whatever people have added until then.
      const found = (await findPullRequest(run, target)) ?? outcome.pullRequest;
      const body = found?.state === "open" ? readBody(found.body) : undefined;
      if (!found || !body) continue;
      const frame = {
        ...(run.plan.task.confidential ? withheld(body) : body),
        notice: noticeFor(body, outcome),
        lines: "",
      };
      const text = writeBody({
        ...frame,
        lines: linesSection(run.plan, target, rows, { old: body, limit: roomIn(run, frame) }),
      });
      const updated =
        text === writeBody(body) ? found : await run.host.updatePullRequest(found, { title: found.title, body: text });
      outcome.pullRequest &&= { ...outcome.pullRequest, title: updated.title, body: updated.body };
    } catch (error) {
      const warning = `The pull request's text may be out of date: ${await run.mask(messageOf(error))}`;
      outcome.warnings = [...(outcome.warnings ?? []), warning];
    }
  }
}

/** A simultaneous attempt may have succeeded where this one did not, and its link must not be wiped out. */
async function withOthersWork(run: Run, outcomes: Outcomes): Promise<Outcomes> {
  const row = async (target: PlanTarget): Promise<[string, Outcome | undefined]> => {
    const own = outcomes.get(target.directory);
    const missing = own?.status === "unchanged" || (own?.status === "failed" && !own.pullRequest);
    const pullRequest = missing ? await findPullRequest(run, target).catch(() => undefined) : undefined;
    const record = pullRequest?.state === "open" && readBody(pullRequest.body)?.record;
    return [
      target.directory,
      record ? { status: "opened", pullRequest, commit: record.commit, proven: record.proven } : own,
    ];
  };
  const rows = await pMap(run.plan.targets, row, { concurrency: IO_CONCURRENCY });
  return new Map(rows.filter((entry): entry is [string, Outcome] => entry[1] !== undefined));
}

/** Takes back a text that was written before the task became confidential, and that nothing has replaced. */
function withheld(body: Body): Body {
  if (body.record.confidential) return body;
  return {
    ...body,
    record: { ...body.record, confidential: true },
    report: "Withheld: this task is now confidential.",
  };
}

const NOTICE = /^> ⚠️ \*\*The evidence below is for an earlier commit\b.*\n*/m;

function noticeFor({ record, notice }: Body, outcome: Outcome): string {
  const others = notice.replace(NOTICE, "");
  if (outcome.status === "opened" && outcome.commit === record.commit) return others;
  if (outcome.staleEvidence !== record.commit) return notice;
  const warning = `> ⚠️ **The evidence below is for an earlier commit**, ${record.commit.slice(0, 10)}. The branch has changed since.`;
  return [warning, others].filter(Boolean).join("\n\n");
}
