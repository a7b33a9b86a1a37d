import type { MergeOptions, PullRequest, PullRequestDraft } from "../../../ports/git-host.ts";
import type { Api } from "./api.ts";
import type { Refusal } from "./refusal.ts";
import type { Connection } from "./request.ts";

/** A pull request as its host describes it. */
export type Described = Omit<PullRequest, "repository" | "warnings">;

export type Text = Pick<PullRequest, "title" | "body">;

export interface Facts {
  archived?: boolean;
  /** Why the host would not take this token's pull request. */
  obstacle?: string;
  /** The role shown cannot push, but the account may have another. Git's own answer overrules this. */
  seemsReadOnly?: boolean;
}

/** What differs between hosts. Every rule that they share is written once, on top of this. */
export interface Dialect {
  name: string;
  siteUrl: string;
  /** Whether an id may have more than two parts. */
  nested: boolean;
  gitUser: string;
  /** The API's address for a repository. Requests are relative to it. */
  apiUrl(path: string): string;
  headers?: Record<string, string>;
  /** How to ask for the largest page. */
  page: { parameter: string; size: number };
  limits: { title: number; body: number };
  /** Completes "The token needs …". */
  needs: string;
  /** Resolves when the host will take another write. */
  pace?(signal?: AbortSignal): Promise<void>;

  repository(api: Api): Promise<Facts>;
  branchesPath: string;
  tip(api: Api, branch: string): Promise<string | undefined>;

  /** Newest first. It may give other branches' pull requests too, but none from a fork. */
  search(api: Api, head: string, base: string): AsyncIterable<Described>;
  get(api: Api, id: string): Promise<Described>;
  /** For a host that goes on reporting the branch's tip after a merge. */
  mergedTip?(api: Api, id: string): Promise<string | undefined>;
  create(api: Api, draft: PullRequestDraft): Promise<Described>;
  update(api: Api, id: string, text: Text): Promise<Described>;
  /** Hosts ignore some names without a word, so these two say whether it took. */
  addLabel(api: Api, id: string, label: string): Promise<boolean>;
  addReviewer(api: Api, id: string, reviewer: string): Promise<boolean>;
  merge(api: Api, id: string, options: Required<Pick<MergeOptions, "headCommit" | "method">>): Promise<unknown>;
  /** Whether a create was refused for a branch that the host does not see: one that is missing, or just pushed. */
  blamesBranch(refusal: Refusal): boolean;
  /** Whether the host refused to merge only because it has not caught up with a push. */
  lagsOnMerge(refusal: Refusal, api: Api, id: string): boolean | Promise<boolean>;
}

/** One call of the port, for one repository. */
export interface Call extends Connection {
  api: Api;
}
