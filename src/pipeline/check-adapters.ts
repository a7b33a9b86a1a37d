import type { GitHost } from "../ports/git-host.ts";
import type { Agents } from "./implement.ts";
/** Throws where an agent cannot start or the git host would refuse a push. Called before any agent is paid. */
export async function checkAdapters(
  host: GitHost,
  { agent, reviewer }: Agents,
  targets: readonly { repository: string }[],
): Promise<void> {
  const repositories = [...new Set(targets.map(({ repository }) => repository))];
  await Promise.all([agent.check?.(), reviewer?.check?.(), ...repositories.map((id) => host.checkAccess?.(id))]);
}
