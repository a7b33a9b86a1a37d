import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIPv6, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import type { Environment } from "../process/environment.ts";
import { type AllowList, allowedAddresses, isNamed, isOpen } from "./allow-list.ts";
import type { Destination } from "./destination.ts";
import { operatorProxy } from "./operator-proxy.ts";

export type Route = { proxy: URL } | { addresses: string[] };

/** How to reach a host, or nothing where it is refused. `env` names the operator's proxy. */
export async function findRoute(
  { list, env }: { list: AllowList; env: Environment },
  scheme: "http" | "https",
  to: Destination,
  resolve = addressesOf,
): Promise<Route | undefined> {
  const named = isNamed(list, to);
  // A look-up is itself a message to whoever owns the name, so a host that is off the list gets none.
  if (!named && !isOpen(list, to)) return undefined;
  const proxy = operatorProxy(env, scheme, to);
  if (proxy && named) return { proxy };
  const found = await resolve(to.host).catch((error) => {
    if (!proxy) throw error;
  });
  // Behind a proxy, a machine often cannot look up outside names at all.
  if (!found) return proxy && { proxy };
  const addresses = allowedAddresses(list, to, found, ownAddresses());
  if (proxy) return addresses.length === found.length ? { proxy } : undefined;
  return addresses.length > 0 ? { addresses } : undefined;
}

async function addressesOf(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}

/** Connects to the addresses that were checked. A second look-up of the name could give others. */
export async function connectTo(addresses: string[], port: number, signal: AbortSignal): Promise<Socket> {
  const checked = addresses.map((address) => ({ address, family: isIPv6(address) ? 6 : 4 }));
  const socket = connect({
    host: "checked.invalid",
    lookup: (_name, _options, answer) => process.nextTick(answer, null, checked),
    autoSelectFamily: true,
    allowHalfOpen: true,
    port,
  });
  await once(socket, "connect", { signal }).catch((error) => {
    socket.destroy();
    throw error;
  });
  return socket;
}
