import { type GitHost, isWorkBranch } from "everyline";
import { gitea } from "everyline/gitea";
import { listServerRefs } from "isomorphic-git";
import http from "isomorphic-git/http/web";

export type Connection = Awaited<ReturnType<typeof connectTo>>;

export async function connectTo(given: Record<"baseUrl" | "repository" | "token", string>, signal: AbortSignal) {
  const { baseUrl, repository, token } = given;
  const host = gitea({ baseUrl, token });
  const branches = (await host.listBranches(repository, { signal })).filter((name) => !isWorkBranch(name));
  return { host, baseUrl, repository, branches, defaultBranch: await defaultBranchOf(host, repository) };
}

/** It is the branch that the remote's HEAD names, on any git host. */
async function defaultBranchOf(host: GitHost, repository: string): Promise<string> {
  const { url, credentials } = await host.remote(repository);
  const headers = credentials && { Authorization: `Basic ${btoa(`${credentials.username}:${credentials.password}`)}` };
  const refs = await listServerRefs({ http, url, headers, prefix: "HEAD", symrefs: true, protocolVersion: 1 }).catch(
    (cause) => {
      throw new Error("The site's API answers, but git does not. Does the site allow this page's origin for git?", {
        cause,
      });
    },
  );
  const branch = refs[0]?.target?.replace("refs/heads/", "");
  if (!branch) throw new Error(`${repository} has no default branch yet. Push one first.`);
  return branch;
}
