import { checkBranchName } from "../branches/check-name.ts";
import type { Issue } from "../errors.ts";
import { lineKey } from "../task/names.ts";
import type { Plan } from "./types.ts";

/** What a `workBranch` or a `fork` can get wrong that shows only with a task's own id and targets. */
export function unusableWorkBranches({ task: { source }, targets, references }: Plan): Issue[] {
  const lines = new Set([
    ...targets.flatMap(({ repository, branch, createFrom = branch }) =>
      [branch, createFrom].map((name) => lineKey(repository, name)),
    ),
    ...(source?.lines.map((name) => lineKey(source.repository, name)) ?? []),
    ...references.filter(({ optional }) => optional).map(({ repository, ref }) => lineKey(repository, ref)),
  ]);
  const taken = new Set<string>();
  return targets.flatMap(({ repository, branch, createFrom, workBranch, workBranchTemplate, fork }, i) => {
    const issue = (field: string, message: string) => ({ path: ["targets", i, field], message });
    if (fork && createFrom) {
      return issue(
        "fork",
        `cannot start the line ${branch}, which takes write access: push it first, or do without \`fork\``,
      );
    }
    const place = lineKey(fork ?? repository, workBranch);
    if (fork && taken.has(place))
      return issue("fork", `would keep two targets on ${workBranch}: give each repository its own fork`);
    taken.add(place);
    if (!workBranchTemplate) return [];
    const check = checkBranchName(workBranch);
    if (!check.ok) return issue("workBranch", `${check.reason}: change the task's id or the \`workBranch\` setting`);
    const isLine = lines.has(lineKey(repository, workBranch)) || lines.has(place);
    return isLine ? issue("workBranch", `${workBranch} is a line: change the \`workBranch\` setting`) : [];
  });
}
