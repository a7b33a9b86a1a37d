import { gitea } from "everyline/gitea";
import { github } from "everyline/github";
import { gitlab } from "everyline/gitlab";
import { afterEach, beforeEach, vi } from "vitest";

export const draft = {
  repository: "acme/widgets",
  head: "fix",
  base: "main",
  headCommit: "a1",
  title: "A fix",
  body: "",
};

const START = Date.UTC(2025, 0);
export const elapsed = () => Date.now() - START;

export function useFakeClock() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"], now: START }));
  afterEach(() => void vi.useRealTimers());
}

/** Skips each wait, and gives the result or the error. */
export async function outcome(work: Promise<unknown>) {
  let settled = false;
  const result = work.catch((error) => error).finally(() => (settled = true));
  while (!settled) {
    await new Promise(setImmediate);
    if (!settled) vi.advanceTimersToNextTimer();
  }
  return result;
}

export const reply =
  (status: number, headers = {}, message: unknown = "") =>
  () =>
    Response.json({ message }, { status, headers });

const pull = {
  number: 1,
  html_url: "https://git.test/1",
  state: "open",
  title: "A fix",
  head: { ref: "fix", sha: "a1", repo: { full_name: "acme/widgets" } },
  base: { ref: "main" },
};
const mergeRequest = { iid: 1, web_url: "https://git.test/1", state: "opened", title: "A fix", sha: "a1" };

/** Each host's paths, and a pull request with few of its fields. */
export const kinds = {
  github: { make: github, pulls: "/pulls", branches: "/branches", pull },
  gitea: { make: gitea, pulls: "/pulls", branches: "/branches", pull },
  gitlab: {
    make: gitlab,
    pulls: "/merge_requests",
    branches: "/repository/branches",
    pull: { ...mergeRequest, source_branch: "fix", target_branch: "main" },
  },
};

export const PUSH = "GET /info/refs";

/** A host that knows only `routes`, such as "GET /pulls". Each is a value, or a function of the query and the body. */
export function mock(kind: string, routes: Record<string, unknown>, otherwise: () => unknown = reply(404)) {
  const sent: string[] = [];
  const host = kinds[kind].make({
    baseUrl: "https://git.test",
    token: "secret",
    async fetch(url, { method, body }) {
      const { pathname, searchParams } = new URL(url);
      const route = `${method} ${pathname.replace(/^.*?widgets(\.git)?/, "")}`.trim();
      if (sent.push(route) > 200) throw new Error("Too many requests for a test.");
      const answer = routes[route] ?? otherwise;
      const value = typeof answer === "function" ? await answer(searchParams, JSON.parse(body ?? "{}")) : answer;
      return value instanceof Response ? value : Response.json(value);
    },
  });
  return { host, sent };
}
