import * as z from "zod";
import { sortBranches } from "../../../branches/sort-branches.ts";
import { EverylineError } from "../../../errors.ts";
import type { CallOptions, GitHost } from "../../../ports/git-host.ts";
import { checkAccess } from "./access.ts";
import { createApi } from "./api.ts";
import type { Dialect, HostCall } from "./dialect.ts";
import { find, withCurrentHead } from "./find.ts";
import { merge } from "./merge.ts";
import { open } from "./open.ts";
import { type HostOptions, repositoryPath, tokenFor } from "./options.ts";

const Branch = z.object({ name: z.string() });

export function restHost(
  options: HostOptions,
  dialect: Dialect,
): GitHost & Required<Pick<GitHost, "limits" | "checkAccess" | "listBranches" | "mergePullRequest">> {
  async function call<T>(repository: string, { signal }: CallOptions = {}, work: (call: HostCall) => Promise<T>) {
    try {
      return await work(startCall(options, dialect, repository, signal));
    } catch (cause) {
      if (!signal?.aborted) throw cause;
      throw new EverylineError("cancelled", `The call to ${dialect.name} was cancelled.`, { retryable: true });
    }
  }

  return {
    limits: dialect.limits,
    remote: (repository, how) =>
      call(repository, how, async ({ gitUrl, token }) => ({
        url: gitUrl,
        credentials: { username: dialect.gitUser, password: await token() },
      })),
    checkAccess: (repository, how) => call(repository, how, checkAccess),
    listBranches: (repository, how) =>
      call(repository, how, async ({ api }) => {
        // A push between two pages can put a branch on both.
        const names = new Set<string>();
        for await (const { name } of api.list(Branch, dialect.branchesPath)) names.add(name);
        return sortBranches([...names]);
      }),
    findPullRequest: ({ repository, head, base }, how) => call(repository, how, (at) => find(at, head, base)),
    openPullRequest: (draft, how) => call(draft.repository, how, (at) => open(at, draft)),
    updatePullRequest: ({ repository, id }, { title, body }, how) =>
      call(repository, how, async (at) => withCurrentHead(at, await dialect.update(at.api, id, { title, body }))),
    mergePullRequest: ({ repository, id }, how) => call(repository, how, (at) => merge(at, id, how)),
  };
}

function startCall(options: HostOptions, dialect: Dialect, repository: string, signal?: AbortSignal): HostCall {
  const path = repositoryPath(repository, dialect);
  // Making a token can cost a request, so the requests of one call share one.
  let token: Promise<string> | undefined;
  const context = {
    dialect,
    repository,
    signal,
    fetch: options.fetch ?? fetch,
    gitUrl: `${dialect.siteUrl}/${path}.git`,
    token({ fresh = false } = {}) {
      if (fresh || !token) token = tokenFor(options, repository, signal);
      return token;
    },
  };
  return { ...context, api: createApi(context, dialect.apiUrl(path)) };
}
