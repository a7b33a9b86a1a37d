import { once, setMaxListeners } from "node:events";
import * as http from "node:http";
import { createServer, type ListenOptions, type Server } from "node:net";
import { addAbortSignal, type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../errors.ts";
import type { Environment } from "../process/environment.ts";
import type { AllowList } from "./allow-list.ts";
import { type Destination, formatDestination, parseDestination } from "./destination.ts";
import { refusedHostHint } from "./hints.ts";
import { askProxy, tunnelThrough } from "./operator-proxy.ts";
import { connectTo, findRoute } from "./route.ts";

/** The only way out of a sandbox. It runs in the host application's process. */
export interface SandboxProxy {
  /** Takes HTTP proxy requests there. */
  listen(where: ListenOptions): Promise<Server>;
  /** Leads every connection there to one host. */
  forward(where: ListenOptions, to: Required<Destination>): Promise<Server>;
  /** The first few hosts that were refused. */
  refused: Set<string>;
  close(): void;
}

class Refused extends Error {}

const REMEMBERED_REFUSALS = 5;
/** Each connection uses file descriptors of the host application, which confined code must not be able to exhaust. */
const MAX_CONNECTIONS = 256;
const ignore = () => {};

export function createProxy(rules: { list: AllowList; env: Environment }): SandboxProxy {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const refused = new Set<string>();

  async function routeTo(scheme: "http" | "https", to: Destination) {
    const route = await findRoute(rules, scheme, to);
    signal.throwIfAborted();
    if (route) return route;
    if (refused.size < REMEMBERED_REFUSALS) refused.add(formatDestination(to));
    throw new Refused(refusedHostHint(formatDestination(to)));
  }

  async function tunnel(client: Duplex, to: Destination | undefined, greeting = "") {
    if (!to?.port) throw new Error("the request names no host and port");
    const route = await routeTo("https", to);
    const remote = await ("proxy" in route
      ? tunnelThrough(route.proxy, to, signal)
      : connectTo(route.addresses, to.port, signal));
    client.write(greeting);
    pipeline(client, addAbortSignal(signal, remote), ignore);
    pipeline(remote, client, ignore);
  }

  async function relay(request: http.IncomingMessage, response: http.ServerResponse) {
    const url = new URL(request.url ?? "");
    const to = parseDestination(`${url.hostname}:${url.port || 80}`);
    if (url.protocol !== "http:" || !to?.port) throw new Error("the request names no http URL");
    const route = await routeTo("http", to);
    const { "proxy-authorization": _login, "proxy-connection": _keep, ...passed } = request.headers;
    const options = { method: request.method, headers: { ...passed, host: url.host, connection: "close" }, signal };
    const path = url.pathname + url.search;
    const socket = "addresses" in route ? await connectTo(route.addresses, to.port, signal) : undefined;
    const onward =
      "proxy" in route
        ? askProxy(route.proxy, { ...options, path: url.origin + path })
        : http.request({ ...options, path, createConnection: () => socket });
    response.on("close", () => onward.destroy());
    const [answer] = (await once(request.pipe(onward.on("error", ignore)), "response")) as [http.IncomingMessage];
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), ignore);
  }

  async function serve(server: Server, where: ListenOptions) {
    server.maxConnections = MAX_CONNECTIONS;
    server.on("connection", (client) => addAbortSignal(signal, client).on("error", ignore));
    await once(server.listen({ ...where, signal, exclusive: true }), "listening");
    return server.on("error", ignore);
  }

  return {
    refused,
    close: () => closing.abort(),
    forward(where, to) {
      const accept = (client: Duplex) => tunnel(client, to).catch(() => client.destroy());
      return serve(createServer({ allowHalfOpen: true }, accept), where);
    },
    listen(where) {
      const server = http.createServer({ requestTimeout: 0 }, (request, response) =>
        relay(request, response).catch((error) => {
          const { status, text } = failure(error);
          if (response.headersSent) response.destroy();
          else response.writeHead(status, http.STATUS_CODES[status]).end(text);
        }),
      );
      server.on("connect", (request, client, head) => {
        client.unshift(head);
        tunnel(client, parseDestination(request.url ?? ""), "HTTP/1.1 200 OK\r\n\r\n").catch((error) => {
          const { status, text } = failure(error);
          client.resume().end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nconnection: close\r\n\r\n${text}`);
        });
      });
      return serve(server, where);
    },
  };
}

function failure(error: unknown): { status: number; text: string } {
  if (error instanceof Refused) return { status: 403, text: `${error.message}\n` };
  return { status: 502, text: `The sandbox's proxy could not connect: ${messageOf(error)}\n` };
}
