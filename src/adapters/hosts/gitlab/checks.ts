import * as z from "zod";
import type { HostCheck } from "../../../ports/git-host.ts";
import type { Dialect } from "../rest/dialect.ts";
import { ignoreNotFound } from "../rest/http-error.ts";
import { latestOf } from "../rest/statuses.ts";

/** Both CI jobs and the statuses of other services. */
const Status = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  target_url: z.string().nullish(),
  description: z.string().nullish(),
});

export const checks = {
  async listChecks(api, commit, fork) {
    const path = `/repository/commits/${encodeURIComponent(commit)}/statuses`;
    // A fork's pipelines run in the fork, and the project may not have its commit yet.
    const own = await api
      .all(Status, path)
      .catch((error) => (fork ? (ignoreNotFound(error) ?? []) : Promise.reject(error)));
    const forked = fork ? await api.of(fork).all(Status, path) : [];
    return latestOf([...own, ...forked], ({ name }) => name).map((job) => ({
      id: forked.includes(job) ? `${job.id}@${fork}` : String(job.id),
      name: job.name,
      state: stateOf(job),
      url: job.target_url ?? undefined,
      summary: job.description || undefined,
    }));
  },
  readCheckOutput(api, id) {
    const [job, fork] = id.split("@");
    return api.of(fork).log(`/jobs/${Number(job)}/trace`);
  },
} satisfies Partial<Dialect>;

function stateOf({ status, allow_failure }: z.infer<typeof Status>): HostCheck["state"] {
  if (status === "success") return "passed";
  if (status === "failed") return allow_failure ? "skipped" : "failed";
  if (status === "manual") return allow_failure ? "skipped" : "pending";
  return ["canceled", "canceling", "skipped"].includes(status) ? "skipped" : "pending";
}
