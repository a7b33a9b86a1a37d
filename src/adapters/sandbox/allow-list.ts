import { isIP } from "node:net";
import { type Destination, isLoopback, isPublicAddress, parseDestination } from "./destination.ts";

/** The `network` option, sorted by kind. */
export interface AllowList {
  public: boolean;
  hosts: Destination[];
  /** From `*.domain`. */
  domains: Destination[];
  sockets: string[];
}

export function readAllowList(network: readonly string[] = ["public"]): AllowList {
  const destinations = (entries: string[]) => entries.flatMap((entry) => parseDestination(entry) ?? []);
  return {
    public: network.includes("public"),
    hosts: destinations(network.filter((entry) => entry !== "public")),
    domains: destinations(network.filter((entry) => entry.startsWith("*.")).map((entry) => entry.slice(2))),
    sockets: network.filter((entry) => entry.startsWith("/")),
  };
}

const onPort = (entry: Destination, port?: number) => entry.port === undefined || entry.port === port;
const LOCALHOST = ["localhost", "127.0.0.1", "::1"];

/** Whether the list names this very host, which may then have any address. */
export function isNamed(list: AllowList, { host, port }: Destination): boolean {
  const spellings = LOCALHOST.includes(host) ? LOCALHOST : [host];
  return list.hosts.some((entry) => spellings.includes(entry.host) && onPort(entry, port));
}

/** Whether the host may be reached if its address is public. Anyone's name under a domain can lead to a private one. */
export function isOpen(list: AllowList, { host, port }: Destination): boolean {
  return list.public || list.domains.some((entry) => host.endsWith(`.${entry.host}`) && onPort(entry, port));
}

/** Those of a host's addresses that confined code may reach. `own` are this machine's. */
export function allowedAddresses(list: AllowList, to: Destination, addresses: string[], own: string[]): string[] {
  if (isNamed(list, to)) return addresses;
  if (!isOpen(list, to)) return [];
  return addresses.filter((host) => isPublicAddress(host, own) || isNamed(list, { ...to, host }));
}

/** A port on the sandbox's own loopback that leads to a named host, for clients that know nothing of proxies. */
export interface Forward {
  address: string;
  to: Required<Destination>;
}

/** Confined code has no right to listen below this port, and neither has the bridge. */
const FIRST_FREE_PORT = 1024;

export const canForward = ({ host, port = 0 }: Destination) =>
  port >= FIRST_FREE_PORT && (isLoopback(host) || !isIP(host));

export function forwardsOf({ hosts }: AllowList): Forward[] {
  const names = [...new Set(hosts.map(({ host }) => host))];
  const forwards = hosts.filter(canForward).map(({ host, port = 0 }) => {
    const n = names.indexOf(host);
    const own = LOCALHOST.includes(host) ? "127.0.0.1" : isLoopback(host) ? host : `127.61.${n >> 8}.${n & 255}`;
    return { address: own, to: { host, port } };
  });
  return [...new Map(forwards.map((forward) => [`${forward.address} ${forward.to.port}`, forward])).values()];
}
