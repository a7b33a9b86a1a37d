import type { Context } from "./context.ts";
import type { Agents } from "./implement.ts";
/** Throws where an agent or the shell cannot start, or the git host would refuse a push. Called before any agent is paid. */
export async function checkAdapters(
  { remotes: { host }, checkShell }: Pick<Context, "remotes" | "checkShell">,
  { agent, reviewer }: Agents,
  targets: readonly { repository: string }[],
): Promise<void> {
  const repositories = [...new Set(targets.map(({ repository }) => repository))];
  await Promise.all([
    checkShell(),
    agent.check?.(),
    reviewer?.check?.(),
    ...repositories.map((id) => host.checkAccess?.(id)),
  ]);
}
