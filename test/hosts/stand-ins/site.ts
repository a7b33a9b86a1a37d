import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startGitServer } from "../../support/git-server.ts";
import { tempDir, tempRepository } from "../../support/repository.ts";

export interface Pull {
  number: number;
  head: string;
  base: string;
  title: string;
  body: string;
  state: "open" | "closed" | "merged";
  labels: string[];
  reviewers: string[];
  draft?: boolean;
  fork?: boolean;
  /** Set once the head no longer follows the branch. */
  sha?: string;
}
export type Asked = { method: string; path: string; query: URLSearchParams; json: Record<string, never> };
export type Reply = [status: number, json?: unknown, headers?: Record<string, string>];
export type Site = Awaited<ReturnType<typeof startSite>>;
type Flavour = { repository: string; gitUser: string; answer(site: Site, asked: Asked): Reply };

/** A loopback host for the current test, with one real repository. `flavour` speaks its API. */
export async function startSite({ repository, gitUser, answer }: Flavour) {
  const [root, token] = [tempDir(), "stand-in-token"];
  const origin = tempRepository({ main: { "a.txt": "a" }, fix: { "b.txt": "b" } }, join(root, `${repository}.git`));
  const gitServer = await startGitServer(root);

  const server = createServer(async (request, response) => {
    const { method = "", headers, url = "" } = request;
    const { pathname: path, searchParams: query } = new URL(url, site.url);
    if (path.includes(".git/")) {
      if (headers.authorization !== `Basic ${btoa(`${gitUser}:${token}`)}`) {
        return void response.writeHead(401, { "www-authenticate": "Basic" }).end();
      }
      if (!site.canPush && url.includes("git-receive-pack"))
        return void response.writeHead(403).end("No write access.");
      const relay = forward(gitServer.url + url, { method, headers }, (reply) => {
        reply.pipe(response.writeHead(reply.statusCode ?? 500, reply.headers));
      });
      return void request.pipe(relay).on("error", () => response.destroy());
    }
    const asked = { method, path, query, json: JSON.parse((await text(request)) || "{}") };
    const signedIn = headers.authorization === `Bearer ${token}`;
    const reply = site.intercept(asked, () => (signedIn ? answer(site, asked) : [401, { message: "Bad credentials" }]));
    site.exchanges.push({ ...asked, reply });
    if (!reply) return void response.destroy();
    response.writeHead(reply[0], { "content-type": "application/json", ...reply[2] }).end(JSON.stringify(reply[1]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await gitServer.close();
  });

  const tip = (branch: string) =>
    origin
      .git("for-each-ref", "--format=%(refname) %(objectname)", `refs/heads/${branch}`)
      .split("\n")
      .find((line) => line.startsWith(`refs/heads/${branch} `))
      ?.split(" ")[1];

  const site = {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    repository,
    token,
    origin,
    tip,
    archived: false,
    canPush: true,
    /** Off, it lacks what a free plan lacks: drafts on GitHub, a second reviewer on GitLab. */
    paid: true,
    protectedBranches: [] as string[],
    members: ["reviewer-a", "reviewer-b"],
    pulls: [] as Pull[],
    exchanges: [] as (Asked & { reply?: Reply })[],
    /** Replace it to inject a fault. Returning nothing drops the connection. */
    intercept: (_asked: Asked, proceed: () => Reply): Reply | undefined => proceed(),
    headOf: (pull: Pull) => pull.sha ?? tip(pull.head) ?? "0".repeat(40),
    add(fields: Partial<Pull>) {
      const defaults = { head: "fix", base: "main", title: "A fix", body: "", labels: [], reviewers: [] };
      const pull: Pull = { number: site.pulls.length + 1, state: "open", ...defaults, ...fields };
      site.pulls.push(pull);
      return pull;
    },
    isOpen: (head: string, base: string) =>
      site.pulls.some((pull) => pull.state === "open" && !pull.fork && pull.head === head && pull.base === base),
    merge(pull: Pull, squash: boolean) {
      const [base, sha] = [origin.tip(pull.base), site.headOf(pull)];
      const tree = origin.git("merge-tree", "--write-tree", base, sha);
      const commit = origin.git("commit-tree", tree, "-m", "Merge", "-p", base, ...(squash ? [] : ["-p", sha]));
      origin.git("update-ref", `refs/heads/${pull.base}`, commit);
      Object.assign(pull, { state: "merged", sha });
      return commit;
    },
  };
  return site;
}

/** Both hosts cap a page at 100, and link to the next. */
export function paged<T>(items: T[], query: URLSearchParams, usualSize: number, show: (item: T) => unknown): Reply {
  const size = Math.min(Number(query.get("per_page") ?? usualSize), 100);
  const page = Number(query.get("page") ?? 1);
  const link = `<http://behind-the-proxy.invalid/?page=${page + 1}>; rel="next"`;
  return [200, items.slice((page - 1) * size, page * size).map(show), page * size < items.length ? { link } : {}];
}

/** A filter that is left out matches everything. */
export const matches = (query: URLSearchParams, key: string, value: string) => (query.get(key) ?? value) === value;
