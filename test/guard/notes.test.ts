import { linkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/repository.ts";
import { patch, tempGuard, write } from "./hook.ts";

/** A session past its limit, whose notes folder has every kind of way out. */
function oldSession() {
  const guard = tempGuard();
  const at = (path: string) => join(guard.root, path);
  guard.started();
  writeFiles(guard.root, { "notes/old.md": "", "notes/a/b/old.md": "", "src/deep/code.js": "", "src/linked.js": "" });
  symlinkSync(at("src/deep"), at("notes/out"));
  symlinkSync(at("src/deep/code.js"), at("notes/file-link"));
  symlinkSync(at("src/missing"), at("notes/dangling"));
  symlinkSync(at("notes/loop"), at("notes/loop"));
  symlinkSync(at("notes/a/b"), at("notes/down"));
  symlinkSync(at("notes/old.md"), at("src/into-notes"));
  symlinkSync(at("notes"), at("alias"));
  linkSync(at("src/linked.js"), at("notes/hard-link"));
  return { ...guard, denies: async (fields, call = {}) => (await guard.use(9, fields, call)).denied };
}

test.each(["notes/new.md", "notes/old.md", "notes/new/folder/é ü.md", "notes/..md", "src/../notes/x", "alias/x"])(
  "an old session may write %s",
  async (path) => {
    const { root, denies } = oldSession();
    expect(await denies(write(`${root}/${path}`))).toBe(false);
    expect(await denies({ ...write(path), tool_name: "Edit" })).toBe(false);
    expect(await denies(patch(`*** Add File: ${path}`, "+*** Delete File: src/code.js"))).toBe(false);
  },
);

test.each([
  ["a file elsewhere", "src/deep/code.js"],
  ["the folder itself", "notes"],
  ["a sibling whose name starts the same", "notes-old/x"],
  ["a path that climbs out", "notes/../src/x"],
  ["a path that climbs out through a missing folder", "notes/missing/../../src/x"],
  ["a linked folder", "notes/out/x"],
  ["a new folder under a linked one", "notes/out/new/x"],
  ["a linked file", "notes/file-link"],
  ["a dangling link", "notes/dangling"],
  ["a folder under a dangling link", "notes/dangling/x"],
  ["a looping link", "notes/loop/x"],
  ["a hard link", "notes/hard-link"],
  ["a path that leaves as the system reads it", "notes/out/../x"],
  ["a path that leaves once its folders are made", "notes/missing/../out/../x"],
  ["a path that leaves once it is tidied", "notes/down/../../x"],
  ["a link that lies outside and points in", "src/into-notes"],
  ["a name with a NUL", "notes/x\0"],
])("an old session may not write %s", async (_, path) => {
  const { root, denies } = oldSession();
  expect(await denies(write(`${root}/${path}`))).toBe(true);
  expect(await denies(patch(`*** Delete File: ${path}`))).toBe(true);
});

test.each(["~/x", " /etc/x", "file-link ", "", 7, undefined])(
  "the path %j is no note, even from inside",
  async (path) => {
    const { notes, denies } = oldSession();
    expect(await denies({ ...write(path), cwd: notes })).toBe(true);
  },
);

test("a relative path with no working directory is no note", async () => {
  const { state, denies } = oldSession();
  expect(await denies({ ...write("x.md"), cwd: undefined }, { args: ["--state", state, "--notes", "."] })).toBe(true);
});

test.each([
  ["a second file", ["*** Add File: notes/x", "+x", "*** Add File: src/x", "+x"]],
  ["a move out", ["*** Update File: notes/old.md", "*** Move to: src/x", "@@", "+x"]],
  ["a move in", ["*** Update File: src/deep/code.js", "*** Move to: notes/x", "@@", "+x"]],
  ["an indented header", ["*** Add File: notes/x", "+x", " \t\u0085*** Delete File: src/deep/code.js"]],
  ["a header that ends in CR", ["*** Add File: notes/x", "+x", "*** Delete File: src/deep/code.js\r"]],
  ["another environment", ["*** Environment ID: notes/remote", "*** Add File: notes/x", "+x"]],
  ["no file at all", []],
])("a patch with %s is denied", async (_, lines) => {
  expect(await oldSession().denies(patch(...lines))).toBe(true);
});

test("a patch with Windows line endings may move one note to another", async () => {
  const lines = ["*** Update File: notes/old.md\r", "*** Move to: notes/new.md\r", "@@\r", "+x\r", "*** End of File\r"];
  expect(await oldSession().denies(patch(...lines))).toBe(false);
});

test("other tools are denied, whatever they name", async () => {
  const { notes, denies } = oldSession();
  const note = patch("*** Add File: notes/x", "+x");
  for (const tool_name of ["Read", "mcp__files__delete"]) {
    expect(await denies({ ...write(join(notes, "old.md")), tool_name })).toBe(true);
  }
  expect(await denies({ ...note, tool_name: "Bash" })).toBe(true);
  expect(await denies({ ...note, tool_input: { command: `cd src\n${note.tool_input.command}` } })).toBe(true);
});

test("the notes folder may be a link, or not exist yet", async () => {
  const { root, state, denies } = oldSession();
  const into = (notes: string) => ({ args: ["--state", state, "--notes", join(root, notes)] });
  expect(await denies(write("notes/x"), into("alias"))).toBe(false);
  expect(await denies(write("later/x"), into("later"))).toBe(false);
});

test("a notes folder that holds the state does not let a session write its own flag or start", async () => {
  const { root, state, denies } = oldSession();
  const call = { args: ["--state", state, "--notes", root] };
  for (const path of ["state/crew/s1", "state/Crew/s1", "state/started/s1"]) {
    expect(await denies(write(path), call)).toBe(true);
  }
  expect(await denies(write("state/handover.md"), call)).toBe(false);
});
