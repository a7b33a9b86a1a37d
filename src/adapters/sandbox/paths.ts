import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export interface Link {
  path: string;
  target: string;
}

/** Whether `path` is `folder` or lies in it. */
export function isWithin(folder: string, path: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

export function absolutePath(path: string): string {
  return /^~(\/|$)/.test(path) ? resolve(join(homedir(), path.slice(1))) : resolve(path);
}

/** What cannot be read counts as absent, since it could not be mounted either. */
export function orAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const realPath = (path: string) => orAbsent(() => realpathSync.native(path));
export const statOf = (path: string) => orAbsent(() => statSync(path));
export const entriesOf = (folder: string) => orAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Where a path leads, and each symbolic link on the way. A sandbox needs those too, for the path to work as written. */
export function follow(path: string): { real: string; links: Link[] } | undefined {
  if (!realPath(path)) return undefined;
  const links: Link[] = [];
  const parts = path.split("/");
  let real = "/";
  for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
    const next = join(real, part);
    const target = lstatSync(next).isSymbolicLink() ? readlinkSync(next) : undefined;
    if (target === undefined) real = next;
    else {
      links.push({ path: next, target });
      parts.unshift(...target.split("/"));
      if (target.startsWith("/")) real = "/";
    }
  }
  return { real, links };
}
