import type { BoardEvent } from "./events.ts";

/** An append-only log. Its version is the number of events that it holds. */
export interface BoardStore {
  /** The events that follow the first `after`, in order. Throws `board-damaged` rather than leave one out. */
  read(after?: number): Promise<readonly BoardEvent[]>;
  /** Of all callers that pass the same version, at most one gets "stored", and only once the event is durable. */
  append(version: number, event: BoardEvent): Promise<"stored" | "outrun">;
  /** Without it, the board's page shows no diffs. */
  attachments?: Attachments;
}

/** Texts that are too large for the log, which every command reads whole. No rule depends on one. */
export interface Attachments {
  read(name: string): Promise<string | undefined>;
  /** Replaces any text of that name. */
  write(name: string, text: string): Promise<void>;
}

/** A board that lasts as long as the process. */
export function memoryBoard(events: readonly BoardEvent[] = []): BoardStore {
  // Kept as JSON, so that what works here works in a store that has to write it down.
  const log = events.map((event) => JSON.stringify(event));
  const attached = new Map<string, string>();
  return {
    attachments: {
      read: async (name) => attached.get(name),
      write: async (name, text) => void attached.set(name, text),
    },
    read: async (after = 0) => log.slice(after).map((text) => JSON.parse(text)),
    async append(version, event) {
      if (version !== log.length) return "outrun";
      log.push(JSON.stringify(event));
      return "stored";
    },
  };
}
