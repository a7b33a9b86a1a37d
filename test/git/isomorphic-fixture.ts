import LightningFS from "@isomorphic-git/lightning-fs";
import { vi } from "vitest";

/** The real lightning-fs, with its contents in memory instead of IndexedDB. */
export function memoryFs() {
  // It asks the browser for a lock that keeps other tabs out.
  vi.stubGlobal("navigator", { locks: { request: (_name, _options, granted) => granted({}) } });
  return new LightningFS(crypto.randomUUID(), { db: new LightningFS.MemoryBackend() });
}
