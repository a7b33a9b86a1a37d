import { utf8ToBytes } from "@noble/hashes/utils.js";
import { type GitHttpRequest, getRemoteInfo2, type HttpClient } from "isomorphic-git";
import { EverylineError } from "../../../errors.ts";
import type { Remote } from "../../../ports/git-host.ts";
import { isHttp, locateHttp } from "../../../ports/http-remote.ts";
import { remoteFailure, sha256Refused } from "../failures.ts";
import { sortRefs } from "../fetch-like-clone.ts";
import { type Network, send } from "./http.ts";
import { joinBytes } from "./tree-object.ts";

export type Connection = Awaited<ReturnType<typeof connect>>;

const decoder = new TextDecoder();

/** Asks the remote what it has and what it can do, over version 0 of git's smart HTTP protocol, which needs no header. */
export async function connect(network: Network, given: Remote, service: "git-upload-pack" | "git-receive-pack") {
  const remote = locate(given);
  const brokeOff = () => remoteFailure("remote-unreachable", remote, "Its reply broke off.");
  let base = remote.url.replace(/\/+$/, "");

  const http: HttpClient = {
    async request(request) {
      const { url, headers, body } = await send(network, remote, request);
      if (!/^[0-9a-f]{4}# service=/.test(decoder.decode(body.subarray(0, 14)))) throw notSmart(remote, body);
      const lines = packets(body);
      const refusal = lines
        ?.slice(0, 2)
        .map((line) => decoder.decode(line))
        .find((line) => line.startsWith("ERR "));
      if (refusal) throw remoteFailure("git-failed", remote, refusal.slice(4));
      if (!lines || !endsWithFlush(body)) throw brokeOff();
      base = url.replace(/\/info\/refs\?.*$/, "");
      return { url, headers, statusCode: 200, statusMessage: "OK", body: asBody(body) };
    },
  };
  const info = await getRemoteInfo2({ http, url: base, forPush: service === "git-receive-pack", protocolVersion: 1 });
  if (info.capabilities["object-format"] === "sha256") throw sha256Refused(remote);
  const refs = info.refs ?? [];
  // isomorphic-git folds the line with an annotated tag's target into the tag's own.
  const listed = refs.flatMap(({ ref, oid, peeled }) => [oid, peeled ?? []].flat().map((oid) => ({ ref, oid })));

  return {
    remote,
    ...sortRefs(listed),
    advertised: new Set(refs.map(({ oid }) => oid)),
    /** Where the remote's own history ends, if it is a shallow clone. */
    shallow: refs.flatMap(({ ref, oid }) => (oid === "shallow" ? ref : [])),
    offers: (capability: string) => capability in info.capabilities,
    brokeOff,

    /** Sends lines, where an empty one is a flush, and perhaps a pack. */
    async post(lines: readonly string[], pack: Uint8Array = new Uint8Array()) {
      const headers = { "content-type": `application/x-${service}-request`, accept: `application/x-${service}-result` };
      const body = asBody(joinBytes([...lines.flatMap(packet), pack]));
      const reply = await send(network, remote, { method: "POST", url: `${base}/${service}`, headers, body });
      const received = packets(reply.body);
      if (!received) throw brokeOff();
      const band = (...numbers: number[]) =>
        joinBytes(received.filter((line) => numbers.includes(line[0] ?? 0)).map((line) => line.subarray(1)));
      return {
        lines: received.filter((line) => (line[0] ?? 0) > 3).map((line) => decoder.decode(line).trimEnd()),
        data: band(1),
        messages: decoder.decode(band(2, 3)),
        isWhole: endsWithFlush(reply.body),
      };
    },
  };
}

/** The lines of a reply, without the flushes. Nothing if it stops inside one. */
export function packets(bytes: Uint8Array): Uint8Array[] | undefined {
  const lines: Uint8Array[] = [];
  for (let at = 0; at < bytes.length; ) {
    const length = Math.max(4, Number(`0x${decoder.decode(bytes.subarray(at, at + 4))}`));
    if (!(at + length <= bytes.length)) return undefined;
    if (length > 4) lines.push(bytes.subarray(at + 4, at + length));
    at += length;
  }
  return lines;
}

function packet(line: string): Uint8Array[] {
  const bytes = utf8ToBytes(line);
  return [utf8ToBytes((line ? bytes.length + 4 : 0).toString(16).padStart(4, "0")), bytes];
}

function endsWithFlush(bytes: Uint8Array): boolean {
  return decoder.decode(bytes.subarray(-4)) === "0000";
}

/** An array, as isomorphic-git itself passes, so that its client for Node states the length. */
function asBody(bytes: Uint8Array) {
  return [bytes] as unknown as GitHttpRequest["body"];
}

function notSmart(remote: Remote, body: Uint8Array): EverylineError {
  if (body.length > 0 && !/^[0-9a-f]{40,64}\t/.test(decoder.decode(body.subarray(0, 65)))) {
    return remoteFailure("repository-not-found", remote, "The server did not answer as git does.");
  }
  const message = `isomorphicGit cannot use ${remote.url}, which speaks only git's dumb HTTP protocol. Use nativeGit.`;
  return new EverylineError("git-unsupported", message);
}

export function locate(remote: Remote): Remote {
  if (isHttp(remote.url)) return locateHttp(remote);
  const kind = /^([\w+]+):(?:\/\/|:)/.exec(remote.url)?.[1] ?? (/^[^/\\]{2,}:/.test(remote.url) ? "ssh" : "file");
  const message = `isomorphicGit cannot use ${kind} remotes. Give it an https:// URL, or use nativeGit.`;
  throw new EverylineError("git-unsupported", message);
}
