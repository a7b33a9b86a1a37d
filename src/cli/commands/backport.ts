import { settingsOf } from "../../backport/find-pull-request.ts";
import { taskFromPullRequest } from "../../backport/task-from-pull-request.ts";
import { planRun } from "../../plan/plan-run.ts";
import { executePlan } from "../../run/execute-plan.ts";
import { lineNamed } from "../../task/targets-from-labels.ts";
import { type Reply, replyWithReport } from "../reply.ts";
import type { Session } from "../session.ts";
import { findNamed, repositoryOf } from "./find-named.ts";
import { taskFromCommits } from "./task-from-commits.ts";

export interface BackportOptions {
  to?: string[];
  all?: boolean;
  commit?: string[];
  repository?: string;
  dryRun?: boolean;
}

/** With no `id`, the options name the commits. */
export async function backport(session: Session, id: string | undefined, options: BackportOptions): Promise<Reply> {
  const { repositories, connection, onWarning } = session;
  const { to, all, commit: commits = [], dryRun } = options;
  const settings = id?.includes("://")
    ? (await findNamed(session, id, options)).settings
    : settingsOf(repositoryOf(session, options), repositories);
  const repository = settings.id;
  // Unlike a label or a comment, whoever runs the command may name any branch.
  const named = to && [...new Set(to.map((name) => lineNamed(name, settings) ?? name))].map((branch) => ({ branch }));
  const task = id
    ? await taskFromPullRequest({ repository, id, targets: all ? "maintained" : named }, repositories, {
        ...connection,
        onWarning,
      })
    : await taskFromCommits(session, { repository, commits, targets: named ?? "maintained" });
  return replyWithReport(await executePlan(planRun(task, repositories), session.runOptions(dryRun)));
}
