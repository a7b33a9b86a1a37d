import { follow, isWithin } from "./paths.ts";

/** One path as confined code sees it. The deepest mount that holds a path decides. */
export type Mount =
  | {
      path: string;
      /** `hidden` is an empty folder, `temporary` an empty one that can be written, and `blocked` a dead socket. */
      kind: "read" | "write" | "hidden" | "temporary" | "blocked";
      /** What is shown there, if not the machine's file of the same path. */
      source?: string;
      /** Nobody asked for this one, so it gives way to a folder around it that somebody did ask for. */
      byDefault?: boolean;
    }
  | { path: string; kind: "link"; target: string; byDefault: true };

/** Mounts each path that exists at its real place, with the links that lead there. */
export function mountsOf(paths: readonly string[], kind: "read" | "write" | "hidden", byDefault = false): Mount[] {
  return [...new Set(paths)].flatMap((path): Mount[] => {
    const found = follow(path);
    if (!found) return [];
    const links = kind === "hidden" ? [] : found.links;
    return [
      ...links.map((link) => ({ ...link, kind: "link", byDefault: true }) as const),
      { path: found.real, kind, byDefault },
    ];
  });
}

export const shows = (mount: Mount | undefined) => mount?.kind === "read" || mount?.kind === "write";

/** The mount that decides about a path, among arranged ones. */
export function mountAt(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts.findLast((mount) => isWithin(mount.path, path));
}

/** Puts outer folders first, and leaves out what would change nothing. Of two for one path, the later one wins. */
export function arrange(mounts: readonly Mount[]): Mount[] {
  const unique = new Map(mounts.map((mount) => [mount.path, mount]));
  const arranged: Mount[] = [];
  for (const mount of [...unique.values()].sort((a, b) => a.path.length - b.path.length)) {
    if (isNeeded(mount, mountAt(arranged, mount.path))) arranged.push(mount);
  }
  return arranged;
}

function isNeeded({ kind, byDefault }: Mount, around: Mount | undefined): boolean {
  if (kind === "blocked") return shows(around);
  if (kind !== "hidden") return !(byDefault && shows(around));
  return around?.kind === "temporary" || (shows(around) && (!byDefault || around?.byDefault === true));
}
