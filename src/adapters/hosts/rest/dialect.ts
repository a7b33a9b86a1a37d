import type { MergeOptions, PullRequest, PullRequestDraft } from "../../../ports/git-host.ts";
import type { Api } from "./api.ts";
import type { HttpError } from "./http-error.ts";
import type { HttpDialect, RequestContext } from "./request.ts";

/** A pull request as its host describes it. */
export type HostPullRequest = Omit<PullRequest, "repository" | "warnings">;

export interface RepositoryFacts {
  archived?: boolean;
  /** Why the host would not take this token's pull request. */
  obstacle?: string;
  /** The role that the API shows cannot push. The account may have another, so this counts only if git cannot be asked. */
  seemsReadOnly?: boolean;
}

/** What differs between hosts. Every rule that they share is written once, on top of this. */
export interface Dialect extends HttpDialect {
  siteUrl: string;
  /** Whether an id may have more than two parts. */
  nested: boolean;
  /** The API's address for a repository. Requests are relative to it. */
  apiUrl(path: string): string;
  limits: { title: number; body: number };

  repository(api: Api): Promise<RepositoryFacts>;
  branchesPath: string;
  tip(api: Api, branch: string): Promise<string | undefined>;

  /** Newest first. It may give other branches' pull requests too, but none from a fork. */
  search(api: Api, head: string, base: string): AsyncIterable<HostPullRequest>;
  get(api: Api, id: string): Promise<HostPullRequest>;
  /** For a host that goes on reporting the branch's tip after a merge. */
  mergedTip?(api: Api, id: string): Promise<string | undefined>;
  create(api: Api, draft: PullRequestDraft): Promise<HostPullRequest>;
  update(api: Api, id: string, text: Pick<PullRequest, "title" | "body">): Promise<HostPullRequest>;
  /** Hosts silently ignore some names, so these two return whether the name was added. */
  addLabel(api: Api, id: string, label: string): Promise<boolean>;
  addReviewer(api: Api, id: string, reviewer: string): Promise<boolean>;
  merge(api: Api, id: string, options: Required<Pick<MergeOptions, "headCommit" | "method">>): Promise<unknown>;
  /** Whether a create was refused for a branch that the host does not see: one that is missing, or just pushed. */
  blamesBranch(httpError: HttpError): boolean;
  /** Whether the host refused to merge only because it has not caught up with a push. */
  lagsOnMerge(httpError: HttpError, api: Api, id: string): boolean | Promise<boolean>;
}

/** One call of the port, for one repository. */
export interface HostCall extends RequestContext {
  dialect: Dialect;
  api: Api;
  gitUrl: string;
}
