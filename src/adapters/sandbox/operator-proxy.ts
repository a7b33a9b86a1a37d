import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { isIP, type Socket } from "node:net";
import { unescape as decode } from "node:querystring";
import type { Environment } from "../process/environment.ts";
import { type Destination, formatDestination, inRanges, isLoopback, parseDestination } from "./destination.ts";

/** The proxy through which this machine must reach a host, by the usual variables. */
export function operatorProxy(env: Environment, scheme: "http" | "https", to: Destination): URL | undefined {
  const read = (name: string) => (env[name] || env[name.toUpperCase()] || "").trim();
  const value = read(`${scheme}_proxy`) || read("all_proxy");
  const exempt = read("no_proxy").split(/[\s,]+/);
  if (!value || isLoopback(to.host) || exempt.some((entry) => exempts(entry, to))) return undefined;
  const url = value.includes("://") ? value : `http://${value}`;
  // The value may hold a password, and confined code reads this message.
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Error("this machine's proxy is no http or https URL");
  return new URL(url);
}

function exempts(entry: string, { host, port }: Destination): boolean {
  if (entry === "*") return true;
  const [, start = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(start)) return Number(bits) <= (isIP(start) === 4 ? 32 : 128) && inRanges(entry)(host);
  const named = parseDestination(entry.replace(/^\*?\./, ""));
  return !!named && `.${host}`.endsWith(`.${named.host}`) && (named.port ?? port) === port;
}

/** Starts a request to the proxy, with the credentials in its URL. */
export function askProxy(proxy: URL, { headers, ...options }: http.RequestOptions): http.ClientRequest {
  const login = Buffer.from(`${decode(proxy.username)}:${decode(proxy.password)}`).toString("base64");
  const authorization = proxy.username ? { "proxy-authorization": `Basic ${login}` } : {};
  // Left alone, Node would check the proxy's certificate against the Host header.
  const servername = isIP(proxy.hostname.replace(/^\[|\]$/g, "")) ? "" : proxy.hostname;
  const all = { ...options, servername, agent: false, headers: { ...headers, ...authorization } };
  return (proxy.protocol === "https:" ? https : http).request(proxy.origin, all);
}

export async function tunnelThrough(proxy: URL, to: Destination, signal: AbortSignal): Promise<Socket> {
  const path = formatDestination(to);
  const request = askProxy(proxy, { method: "CONNECT", path, headers: { host: path }, signal }).end();
  const [{ statusCode }, socket, head] = (await once(request, "connect")) as [http.IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`this machine's proxy answered ${statusCode}`);
  }
  socket.unshift(head);
  return socket;
}
