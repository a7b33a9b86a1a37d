// The names that a snippet in the docs may use without defining them.
import type * as everyline from "everyline";
import type { HttpClient } from "isomorphic-git";

declare global {
  const host: everyline.GitHost & Required<Pick<everyline.GitHost, "listBranches" | "mergePullRequest">>;
  const agent: everyline.AgentDriver;
  const git: everyline.GitEngine;
  const shell: everyline.Shell;
  const task: everyline.Task;
  const plan: everyline.Plan;
  const settings: everyline.RepositorySettings;
  const repositories: everyline.RepositorySettings[];
  const pullRequest: everyline.PullRequest;
  const runners: Parameters<typeof everyline.admitRun>[1];
  const http: HttpClient;
  const test: typeof import("node:test").test;
  const token: string, baseUrl: string, headCommit: string, baseCommit: string, startedAt: number;

  // These stand for the reader's own code.
  function fix(path: string): Promise<void>;
  function enqueue(...job: unknown[]): Promise<void>;
  const myAgent: {
    open(options: object): Promise<{ send(prompt: string): Promise<string>; end(): Promise<void> }>;
  };
}
