// The guard's state folder: `started/<id>` holds a session's start, and `crew/<id>` is its crew flag.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { createFile, replaceFile } from "../../adapters/whole-file.ts";
import { EverylineError } from "../../errors.ts";

/** What a crew flag holds, for the Stop hook. */
export interface Membership {
  /** The board's folder. */
  board: string;
  member: string;
}

const SESSION_ID = /^\w[\w.-]{0,199}$/;
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d/;

/** A folder as typed in a setting. The shell leaves `~` alone inside quotes and after `=`. */
export function resolveFolder(folder: string, from = "."): string {
  return resolve(from, folder.replace(/^~(?=\/|$)/, homedir));
}

/** Throws unless the id is safe as a file name. */
export function checkSessionId(id: unknown): asserts id is string {
  if (typeof id === "string" && SESSION_ID.test(id)) return;
  throw new EverylineError(
    "invalid-options",
    "A session id is up to 200 letters, digits and ._- and starts with no dot.",
  );
}

/** When the session started, in milliseconds since the epoch. Undefined where the guard has not seen it. */
export function readSessionStart(state: string, id: string): number | undefined {
  const path = fileOf(state, "started", id);
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, "utf8").trim();
  const time = ISO_TIME.test(text) ? Date.parse(text) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new EverylineError("invalid-options", `${path} must hold the session's start as an ISO time. Correct it.`);
}

/** Records the start, unless one is there. Of several calls at once, exactly one gets `true`. */
export function recordSessionStart(state: string, id: string, now: number): boolean {
  return createFile(fileOf(state, "started", id), `${new Date(now).toISOString()}\n`);
}

export function hasCrewFlag(state: string, id: string): boolean {
  return existsSync(fileOf(state, "crew", id));
}

/** Undefined where there is no flag, or one that was made by hand and names no board. */
export function readMembership(state: string, id: string): Membership | undefined {
  const path = fileOf(state, "crew", id);
  try {
    const { board, member } = JSON.parse(readFileSync(path, "utf8"));
    return typeof board === "string" && typeof member === "string" ? { board, member } : undefined;
  } catch {
    return undefined;
  }
}

export function setCrewFlag(state: string, id: string, { board, member }: Membership): void {
  const flag = { formatVersion: 1, board: resolve(board), member };
  replaceFile(fileOf(state, "crew", id), `${JSON.stringify(flag)}\n`);
}

/** Removes the flag, unless it is another member's. */
export function clearCrewFlag(state: string, id: string, { member }: Pick<Membership, "member">): void {
  if ((readMembership(state, id)?.member ?? member) === member) rmSync(fileOf(state, "crew", id), { force: true });
}

/** The folders of start times and crew flags. A session that could write there could lift its own limit. */
export function stateFolders(state: string): string[] {
  return ["started", "crew"].map((kind) => join(resolveFolder(state), kind));
}

function fileOf(state: string, kind: "started" | "crew", id: string): string {
  checkSessionId(id);
  return join(resolveFolder(state), kind, id);
}
