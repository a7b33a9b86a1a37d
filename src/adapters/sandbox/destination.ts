import { BlockList, isIP, isIPv6 } from "node:net";

export interface Destination {
  /** A name in lower case, or an address in its usual form and without brackets. */
  host: string;
  port?: number;
}

/** Reads `host` or `host:port`. Other spellings of an address, such as `0x7f.1`, come out in the usual form. */
export function parseDestination(text: string): Destination | undefined {
  const [, name, digits] =
    /^(\[[\da-f:.]+\]|[^\s:/\\@?#*,]+)(?::(\d+))?$/i.exec(isIPv6(text) ? `[${text}]` : text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (!name || !URL.canParse(`http://${name}`) || port === 0 || (port ?? 0) > 65_535) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/^\[|[\].]$/g, "");
  return /^[\w.:-]{1,253}$/.test(host) ? { host, port } : undefined;
}

export function formatDestination({ host, port }: Destination): string {
  return `${isIPv6(host) ? `[${host}]` : host}${port ? `:${port}` : ""}`;
}

const familyOf = (address: string) => (isIPv6(address) ? "ipv6" : "ipv4");

/** Tells whether an address is in any of the ranges, which are written like `10.0.0.0/8` or as one address. */
export function inRanges(...ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [start = "", bits] of ranges.map((range) => range.split("/"))) {
    if (bits) list.addSubnet(start, Number(bits), familyOf(start));
    else list.addAddress(start, familyOf(start));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

const isLoopbackAddress = inRanges("127.0.0.0/8", "::1");

export const isLoopback = (host: string) => host === "localhost" || isLoopbackAddress(host);

const PRIVATE_V4 = [
  ...["0.0.0.0/8", "127.0.0.0/8"], // This machine.
  ...["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "198.18.0.0/15"], // Private networks.
  ...["169.254.0.0/16", "192.0.0.0/24", "168.63.129.16/32"], // Link-local, and what clouds offer their machines.
  "224.0.0.0/3", // Multicast, reserved and broadcast.
];
const isPrivateV4 = inRanges(...PRIVATE_V4);
const isGlobalV6 = inRanges("2000::/3", "64:ff9b::/96", "::ffff:0:0/96");
// These carry an IPv4 address inside: NAT64 is judged by that address, and the tunnels Teredo and 6to4 are refused.
const leadsToPrivateV4 = inRanges(
  ...PRIVATE_V4.map((range) =>
    range.replace(/(.+)\/(\d+)/, (_, start, bits) => `64:ff9b::${start}/${96 + Number(bits)}`),
  ),
  ...["2001::/32", "2002::/16"],
);

/** Whether an address is on the internet. `own` are this machine's, where its services listen as they do on loopback. */
export function isPublicAddress(address: string, own: readonly string[] = []): boolean {
  if (!isIP(address) || isPrivateV4(address) || inRanges(...own)(address)) return false;
  return !isIPv6(address) || (isGlobalV6(address) && !leadsToPrivateV4(address));
}
