import { basename } from "node:path";
import { EverylineError } from "../../errors.ts";
import type { ConfigFields } from "../config/schema.ts";
import type { Address, HostType } from "./read-address.ts";

const PUBLIC_SITES = ["https://github.com", "https://gitlab.com"];
const PROBE_TIME = 10_000;

/** The `host` setting for a remote, and the repository's id on it. */
export async function findHost(
  { url, id, site, type: told }: Address,
  chosen: HostType | undefined,
  signal: AbortSignal,
): Promise<{ host: ConfigFields["host"]; id: string }> {
  const type = chosen ?? told ?? (await askSite(site as string, id, signal));
  if (type === "local") return { id, host: { type, dir: `../${basename(id)}-pulls`, remotes: { [id]: url } } };
  if (!site) throw new EverylineError("invalid-options", `The remote is a path, so its host can only be local.`);
  // Only GitLab has nested groups. Elsewhere, what comes before the owner is the site's sub-path.
  const { subPath, rest } = type === "gitlab" ? { subPath: "", rest: id } : splitId(id);
  const baseUrl = site + subPath;
  return { id: rest, host: type !== "gitea" && PUBLIC_SITES.includes(baseUrl) ? { type } : { type, baseUrl } };
}

function splitId(id: string) {
  const parts = id.split("/");
  return { subPath: ["", ...parts.slice(0, -2)].join("/"), rest: parts.slice(-2).join("/") };
}

/** Each kind of host has its API at another path, and answers there in JSON even to a stranger. No token is sent. */
async function askSite(site: string, id: string, signal: AbortSignal): Promise<HostType> {
  const root = site + splitId(id).subPath;
  const probes = { gitea: `${root}/api/v1/version`, gitlab: `${site}/api/v4/version`, github: `${root}/api/v3/meta` };
  for (const [type, url] of Object.entries(probes)) {
    const options = { redirect: "manual", signal: AbortSignal.any([signal, AbortSignal.timeout(PROBE_TIME)]) } as const;
    const response = await fetch(url, options).catch(() => undefined);
    if (!response) break;
    await response.body?.cancel();
    const isApi = [200, 401, 403].includes(response.status) && response.headers.get("content-type")?.includes("json");
    if (isApi) return type as HostType;
  }
  const message = `Cannot tell what kind of git host ${site} is. Say it with --host github, gitlab, gitea or local.`;
  throw new EverylineError("invalid-options", message);
}
