import { checkAffected } from "../../backport/check-affected.ts";
import { lastLine } from "../../checks/run-command.ts";
import { planRun } from "../../plan/plan-run.ts";
import { head } from "../../text/plain.ts";
import type { Reply } from "../reply.ts";
import type { Session } from "../session.ts";
import { lineTable } from "./line-table.ts";
import { readTaskFile } from "./task-file.ts";

export async function affected({ repositories, checkOptions }: Session, file: string): Promise<Reply> {
  const lines = await checkAffected(planRun(readTaskFile(file, repositories), repositories), checkOptions());
  const text = lineTable(["Affected", "Detail"], lines, ({ affected, reason = "", run }) => [
    affected === undefined ? "unknown" : affected ? "yes" : "no",
    head(`${reason} ${run && affected !== false ? lastLine(run) : ""}`, 200),
  ]);
  return { json: lines, text, failed: lines.some(({ affected }) => affected === undefined) };
}
