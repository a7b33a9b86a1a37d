import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { link, mkdir, open, rm } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { crc32 } from "node:zlib";
import type { BoardEvent } from "../../crew/board/events.ts";
import type { BoardStore } from "../../crew/board/store.ts";
import { EverylineError, messageOf } from "../../errors.ts";

const EVENT_FILE = /^\d{8}\.json$/;

/**
 * A board in a folder on a local disk, which any number of processes may share. Each event is a numbered file,
 * published by hard-linking a synced temporary file: the link is atomic and fails if the number is taken, so there is
 * no lock to go stale and no half-written event.
 */
export function fileBoard({ dir }: { dir: string }): BoardStore {
  const events = resolve(dir, "events");
  const drafts = resolve(dir, "drafts");
  const fileOf = (number: number) => `${events}${sep}${String(number).padStart(8, "0")}.json`;

  return {
    // Reads are synchronous because thousands of small files take several times as long through the thread pool.
    async read(after = 0) {
      // Only a listing shows a gap. It comes first, since it may miss a file that is linked while it runs.
      const last = after === 0 ? lastNumber(events) : after;
      const found: BoardEvent[] = [];
      for (let number = after + 1; number <= last || existsSync(fileOf(number)); number++) {
        found.push(readEvent(fileOf(number), number));
      }
      return found;
    },

    async append(version, event) {
      if (version > 0 && !existsSync(fileOf(version))) throw damaged(fileOf(version), "is missing");
      await Promise.all([events, drafts].map((folder) => mkdir(folder, { recursive: true })));
      const draft = join(drafts, randomUUID());
      try {
        await sync(draft, `${seal(JSON.stringify(event), version + 1)}\n`);
        await link(draft, fileOf(version + 1));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "EEXIST") return "outrun";
        throw error;
      } finally {
        await rm(draft, { force: true });
      }
      // The new name is durable only once its folder is. Windows cannot sync a folder.
      if (process.platform !== "win32") await sync(events);
      return "stored";
    },
  };
}

/** The sum starts from the event's number, so a file that was renamed or copied over another fails it too. */
function seal(json: string, number: number): string {
  return `{"crc32":"${crc32(json, number).toString(16).padStart(8, "0")}","event":${json}}`;
}

const EVENT_START = '{"crc32":"00000000","event":'.length;

function readEvent(file: string, number: number): BoardEvent {
  let text: string;
  try {
    text = readFileSync(file, "utf8").trimEnd();
  } catch (error) {
    throw damaged(file, existsSync(file) ? `cannot be read (${messageOf(error)})` : "is missing");
  }
  const json = text.slice(EVENT_START, -1);
  if (text !== seal(json, number)) throw damaged(file, "is not as it was written");
  return JSON.parse(json);
}

function lastNumber(events: string): number {
  const names = existsSync(events) ? readdirSync(events) : [];
  return names.reduce((last, name) => (EVENT_FILE.test(name) ? Math.max(last, Number.parseInt(name, 10)) : last), 0);
}

async function sync(path: string, content?: string): Promise<void> {
  const handle = await open(path, content === undefined ? "r" : "wx");
  try {
    if (content !== undefined) await handle.writeFile(content);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

function damaged(file: string, how: string): EverylineError {
  const advice = "Restore it from a backup, or move it and every later file away to go back to the board before it.";
  return new EverylineError("board-damaged", `The board is damaged: ${file} ${how}. ${advice}`);
}
