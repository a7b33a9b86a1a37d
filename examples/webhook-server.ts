// A backport bot as a server, for Gitea. With github() or gitlab() in its place, it is one for those.
// GITEA_URL=… EVERYLINE_TOKEN=… WEBHOOK_SECRET=… npx tsx examples/webhook-server.ts repositories.json
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { type EventJob, EverylineError, readWebhook, renderReport, runJob } from "everyline";
import { gitea } from "everyline/gitea";
import { localShell, nativeGit } from "everyline/node";

const {
  GITEA_URL = "",
  EVERYLINE_TOKEN = "",
  WEBHOOK_SECRET = "",
  PORT = "8080",
  WORK_DIR = ".everyline",
} = process.env;
const repositories = JSON.parse(readFileSync(process.argv[2] ?? "repositories.json", "utf8"));
const host = gitea({ baseUrl: GITEA_URL, token: EVERYLINE_TOKEN });
// Add an `agent` here, and it adapts the lines on which the pick fails.
const options = { host, git: nativeGit({ dir: WORK_DIR }), shell: localShell(), onWarning: console.warn };

async function carryOut(job: EventJob) {
  console.log(JSON.stringify(job));
  for (const report of await runJob(job, repositories, options)) console.log(renderReport(report));
}

function toRequest(incoming: IncomingMessage): Request {
  const init = { method: "POST", headers: incoming.headers, body: Readable.toWeb(incoming), duplex: "half" };
  return new Request("http://localhost/", init as RequestInit);
}

// A git host waits only seconds for an answer, so jobs run after it, one at a time. A job is JSON: to keep it over a
// restart, put it in a real queue.
let queue = Promise.resolve();

const server = createServer(async (incoming, response) => {
  try {
    const job = await readWebhook(toRequest(incoming), { secret: WEBHOOK_SECRET, host });
    if (job) queue = queue.then(() => carryOut(job)).catch(console.error);
    response.writeHead(job ? 202 : 204).end();
  } catch (error) {
    const code = error instanceof EverylineError && error.code;
    console.error(String(error));
    response.writeHead(code === "bad-signature" ? 401 : code === "invalid-event" ? 400 : 500).end();
  }
});
// Put it behind a proxy that speaks HTTPS.
server.listen(Number(PORT), "127.0.0.1", () => console.log(`Listening on ${(server.address() as AddressInfo).port}`));
