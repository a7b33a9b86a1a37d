import { spawn } from "node:child_process";
import { createServer } from "node:http";

/**
 * Serves the bare repositories under `root` over smart HTTP on loopback, through git's own `http-backend`. With
 * `protocol2: false` it drops the header that asks for it, as an old server or a proxy does.
 */
export async function startGitServer(root: string, options: { password?: () => string; protocol2?: boolean } = {}) {
  const requests: { url: string; uploaded: number; authorization?: string }[] = [];
  const server = createServer((request, response) => {
    const { authorization } = request.headers;
    const seen = { url: request.url ?? "", uploaded: 0, authorization };
    requests.push(seen);
    const password = Buffer.from(authorization?.slice("Basic ".length) ?? "", "base64")
      .toString()
      .replace(/^.*?:/, "");
    if (options.password && password !== options.password()) {
      request.resume();
      return void response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    }
    const url = new URL(seen.url, "http://127.0.0.1");
    const backend = spawn("git", ["http-backend"], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: options.protocol2 === false ? "" : (request.headers["git-protocol"] as string),
        REMOTE_USER: "test",
        REQUEST_METHOD: request.method,
        PATH_INFO: decodeURIComponent(url.pathname),
        QUERY_STRING: url.search.slice(1),
        CONTENT_TYPE: request.headers["content-type"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      },
    });
    request.on("data", (chunk) => {
      seen.uploaded += chunk.length;
    });
    request.pipe(backend.stdin).on("error", () => response.destroy());
    response.on("close", () => backend.stdout.destroy());

    let start = Buffer.alloc(0);
    backend.stdout.on("data", function readHeaders(chunk) {
      start = Buffer.concat([start, chunk]);
      const end = start.indexOf("\r\n\r\n");
      if (end < 0) return;
      const lines = start.subarray(0, end).toString().split("\r\n");
      const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
      response.writeHead(Number.parseInt(Status, 10), headers).write(start.subarray(end + 4));
      backend.stdout.off("data", readHeaders).pipe(response);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    requests,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
