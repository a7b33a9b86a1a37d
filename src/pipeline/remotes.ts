import pMap from "p-map";
import type { PlanTarget } from "../plan/types.ts";
import type { GitStore, PushResult } from "../ports/git-engine.ts";
import type { GitHost, PullRequest, Remote } from "../ports/git-host.ts";
import { isHttp, locateHttp } from "../ports/http-remote.ts";
import { credentialsOfRemote } from "../secrets/remote.ts";
import { createSecrets, type Secrets } from "../secrets/secrets.ts";
import { IO_CONCURRENCY } from "./batch.ts";
import { guardedHost } from "./guarded-host.ts";
import type { ConnectionOptions } from "./options.ts";

/** Each repository's branches, with their commits. */
export type Branches = ReadonlyMap<string, ReadonlyMap<string, string>>;

type FetchRequest = Parameters<GitStore["fetch"]>[1];
type BranchUpdate = Parameters<GitStore["push"]>[1];

/** The way to the repositories and their pull requests. Each token that passes through is added to `secrets`. */
export interface Remotes {
  host: GitHost;
  secrets: Secrets;
  signal: AbortSignal;
  findPullRequest(target: Pick<PlanTarget, "repository" | "branch" | "workBranch">): Promise<PullRequest | undefined>;
  listBranches(repository: string): Promise<Map<string, string>>;
  fetch(store: GitStore, repository: string, request: FetchRequest): Promise<Map<string, string>>;
  /** Where the push seems to fail, this asks the remote what really happened. */
  push(store: GitStore, repository: string, update: BranchUpdate): Promise<PushResult>;
}

export function connect(options: ConnectionOptions, secrets = createSecrets()): Remotes {
  const { git, signal = new AbortController().signal } = options;
  const host = guardedHost(options.host, secrets, signal);

  // The host is asked each time, so that a short-lived token is fresh.
  async function locate(repository: string): Promise<Remote> {
    const found = await host.remote(repository);
    const remote = isHttp(found.url) ? locateHttp(found) : found;
    secrets.add(credentialsOfRemote(remote));
    return remote;
  }
  const listBranches = async (repository: string) => git.listBranches(await locate(repository), { signal });

  return {
    host,
    secrets,
    signal,
    listBranches,
    findPullRequest: ({ repository, workBranch, branch }) =>
      host.findPullRequest({ repository, head: workBranch, base: branch }),
    fetch: async (store, repository, request) => store.fetch(await locate(repository), request),
    async push(store, repository, update) {
      const tip = async () => (await listBranches(repository)).get(update.branch);
      let result: PushResult;
      try {
        result = await store.push(await locate(repository), update);
      } catch (error) {
        // The connection can drop after the push took effect.
        if ((await tip().catch(() => null)) === update.commit) return { status: "pushed" };
        throw error;
      }
      if (result.status !== "refused") return result;
      // A race that is lost on the server comes back as a refusal.
      if ((await tip()) !== update.expected) return { status: "stale" };
      return { ...result, reason: await secrets.mask(result.reason) };
    },
  };
}

export async function listAllBranches(remotes: Remotes, lines: readonly { repository: string }[]): Promise<Branches> {
  const repositories = new Set(lines.map(({ repository }) => repository));
  const list = async (repository: string) => [repository, await remotes.listBranches(repository)] as const;
  return new Map(await pMap(repositories, list, { concurrency: IO_CONCURRENCY }));
}
