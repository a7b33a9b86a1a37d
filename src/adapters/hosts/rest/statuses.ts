import * as z from "zod";
import type { HostCheck } from "../../../ports/git-host.ts";
import type { Api } from "./api.ts";

const Status = z.object({
  id: z.number(),
  context: z.string(),
  // GitHub's name for it, and Gitea's.
  state: z.string().optional(),
  status: z.string().optional(),
  target_url: z.string().nullish(),
  description: z.string().nullish(),
});

const STATES: Record<string, HostCheck["state"]> = {
  pending: "pending",
  success: "passed",
  failure: "failed",
  error: "failed",
};

/** A commit's statuses on GitHub or Gitea. */
export async function listStatuses(api: Api, commit: string): Promise<HostCheck[]> {
  const statuses = await api.all(Status, `/commits/${encodeURIComponent(commit)}/statuses`);
  return latestOf(statuses, ({ context }) => context).map(
    ({ id, context, state, status, target_url, description }) => ({
      id: `status-${id}`,
      name: context,
      state: STATES[state ?? status ?? ""] ?? "skipped",
      // Gitea's own CI gives only a path.
      url: target_url && URL.canParse(target_url, api.root) ? new URL(target_url, api.root).href : undefined,
      summary: description || undefined,
    }),
  );
}

/** Of the runs that share a name, the last. */
export function latestOf<T extends { id: number }>(runs: readonly T[], nameOf: (run: T) => string): T[] {
  return [...new Map([...runs].sort((a, b) => a.id - b.id).map((run) => [nameOf(run), run])).values()];
}
