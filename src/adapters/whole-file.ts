// A file is written as a draft and then put in place, so that no reader sees half of it, and a kill leaves no half.
import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type Content = string | Uint8Array;

export function replaceFile(path: string, content: Content): void {
  viaDraft(path, content, renameSync);
}

/** Gives false if the name is taken: unlike a rename, a link never replaces a file. */
export function createFile(path: string, content: Content, how?: { drafts: string; flush: boolean }): boolean {
  try {
    viaDraft(path, content, linkSync, how);
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "link") return false;
    throw error;
  }
}

function viaDraft(
  path: string,
  content: Content,
  place: typeof linkSync,
  how = { drafts: dirname(path), flush: false },
) {
  // The dot keeps a draft apart from the real files beside it, whose names never start with one.
  const draft = join(how.drafts, `.${process.pid}-${Math.random().toString(36).slice(2)}`);
  for (const file of [path, draft]) mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, content, { flag: "wx", flush: how.flush });
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
