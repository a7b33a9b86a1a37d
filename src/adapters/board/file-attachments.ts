import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Attachments } from "../../crew/board/store.ts";
import { replaceFile } from "../whole-file.ts";

export function fileAttachments(folder: string): Attachments {
  // A name is made of what members wrote in the log, so it must not lead out of the folder.
  const pathOf = (name: string) => join(folder, `${encodeURIComponent(name)}.json`);
  return {
    read: async (name) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), "utf8") : undefined),
    write: async (name, text) => replaceFile(pathOf(name), text),
  };
}
