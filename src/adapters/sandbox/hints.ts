import type { Environment } from "../process/environment.ts";
import { type AllowList, isNamed } from "./allow-list.ts";
import { type Mount, mountAt, shows } from "./mounts.ts";
import { absolutePath, isWithin, realPath } from "./paths.ts";

const MOST_OF_A_KIND = 5;

export const refusedHostHint = (host: string) => `The sandbox refused ${host}. To allow it, add it to sandbox.network.`;

export interface Failure {
  /** The command line. */
  command: string;
  /** The end of what it printed. */
  output: string;
  env: Environment;
}

/** What the sandbox may have had to do with a failure, a sentence each, with the option that would allow it. */
export function hintsFor(
  { command, output, env }: Failure,
  { mounts, list, refused }: { mounts: readonly Mount[]; list: AllowList; refused: Iterable<string> },
): string[] {
  const expanded = command.replace(/\$\{?(\w+)\}?/g, (_, name) => (name === "HOME" ? "~" : (env[name] ?? "")));
  const hints = [
    ...[...refused].map(refusedHostHint),
    ...unmountedPaths(expanded, mounts).map(
      (path) => `The sandbox does not show ${path}. To allow it, add it to sandbox.read or sandbox.write.`,
    ),
    ...closedPorts(`${expanded}\n${output}`, list).map(
      (host) => `The sandbox has its own loopback. If this machine's ${host} is meant, add it to sandbox.network.`,
    ),
  ];
  if (/read-only file system|\bEROFS\b/i.test(output)) {
    hints.push("The sandbox lets code write only to its checkout, HOME and TMPDIR. To allow more, use sandbox.write.");
  }
  if (/\bEAI_AGAIN\b|\bENETUNREACH\b|network is unreachable|temporary failure in name resolution/i.test(output)) {
    hints.push("The sandbox reaches other hosts only through the proxy in HTTPS_PROXY, which this program may ignore.");
  }
  return hints;
}

function unmountedPaths(command: string, mounts: readonly Mount[]): string[] {
  const words = command.matchAll(/(?<=["'])~?\/[^"'\n]+(?=["'])|(?<=^|[\s"'=<>(;|&])~?\/[^\s"'`;|&<>(),]+/g);
  const paths = new Set(
    Array.from(words, ([word]) => [word, word.split(" ")[0] ?? ""])
      .flat()
      .map(absolutePath),
  );
  const isMissed = (path: string) => {
    const real = realPath(path);
    if (!real || /^\/(dev|proc)(\/|$)/.test(path) || shows(mountAt(mounts, real))) return false;
    return !mounts.some((mount) => isWithin(real, mount.path) && mount.kind === "temporary");
  };
  return [...paths].filter(isMissed).slice(0, MOST_OF_A_KIND);
}

function closedPorts(text: string, list: AllowList): string[] {
  if (process.platform !== "linux" || !/ECONNREFUSED|connection refused|(failed to|couldn't) connect/i.test(text))
    return [];
  const ports = new Set(
    Array.from(text.matchAll(/(?:localhost|127\.0\.0\.1)(?::| port )(\d{2,5})\b/g), ([, port]) => Number(port)),
  );
  return [...ports]
    .filter((port) => !isNamed(list, { host: "localhost", port }))
    .slice(0, MOST_OF_A_KIND)
    .map((port) => `127.0.0.1:${port}`);
}
