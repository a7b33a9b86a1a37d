import { basename, resolve } from "node:path";
import type { HOST_TYPES } from "../config/schema.ts";

export type HostType = (typeof HOST_TYPES)[number];

export interface Address {
  /** The remote as git takes it, with no credential. */
  url: string;
  id: string;
  /** The site's root. A path has none. */
  site?: string;
  /** Where the address tells it. */
  type?: HostType;
}

const SITES: Record<string, string> = { "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com" };
const TYPES: [RegExp, HostType][] = [
  [/(?:^|\.)github\.|\.ghe\.com$/, "github"],
  [/(?:^|\.)gitlab\./, "gitlab"],
  [/(?:^|\.)(?:gitea|forgejo|codeberg)\./, "gitea"],
];

/** What a remote's URL, ssh address or path says of its git host. A relative path starts from `root`. */
export function readAddress(address: string, root: string): Address {
  const withoutSuffix = (path: string) => path.replace(/(?:\/?\.git)?\/*$/, "");
  if (!/^[^/]{2,}:/.test(address) || address.startsWith("file:")) {
    const url = resolve(root, address.replace(/^file:\/\//, ""));
    return { url, id: basename(withoutSuffix(url)).replace(/[^\w.]+/g, "-"), type: "local" };
  }
  const url = new URL(address.includes("://") ? address : `ssh://${address.replace(/:\/?/, "/")}`);
  const isHttp = url.protocol.startsWith("http");
  const hostname = url.hostname.toLowerCase();
  return {
    url: isHttp ? url.origin + url.pathname : address.replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@"),
    id: withoutSuffix(url.pathname.slice(1)),
    // An ssh port says nothing of the site's.
    site: isHttp ? url.origin : `https://${SITES[hostname] ?? hostname}`,
    type: TYPES.find(([pattern]) => pattern.test(hostname))?.[1],
  };
}
