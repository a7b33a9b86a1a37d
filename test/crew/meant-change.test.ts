import { expect, test } from "vitest";
import { git, writeFiles } from "../support/repository.ts";
import { BASE, crewAtWork, feature } from "./project.ts";

test("a member that checks out the earlier attempt is refused, so the line keeps a person's newer files", async () => {
  const { start, handIn, board, origin } = await crewAtWork();
  await start("a");
  await handIn("a");
  await board.record("obs", { type: "verifying", card: "a" });
  await board.record("obs", { type: "rejected", card: "a", reason: "Not yet." });
  origin.commit("main", { newer: "A person's file.\n" });

  const [path] = await start("a", {});
  git(path, "checkout", "earlier-attempt");
  writeFiles(path, { a: "better\n" });
  await expect(handIn("a")).rejects.toThrow("reset to earlier-attempt");
  git(path, "checkout", "everyline/a/main", "--merge");
  await handIn("a");
  expect(origin.read("everyline/a/main", "newer")).toBe("A person's file.\n");
});

test("a member is asked once about what a hand-in leaves out, and the summary then names it", async () => {
  const { start, handIn } = await crewAtWork({ main: { ...BASE, ".gitignore": "*.bin\n" } });
  const [path] = await start("a", { ...feature("a"), "fixture.bin": "x" });
  git(path, "add", "--force", "fixture.bin");
  await expect(handIn("a")).rejects.toThrow("leaves out fixture.bin");
  expect(await handIn("a")).toMatchObject({ work: [{ summary: expect.stringContaining("leaves out fixture.bin") }] });
});
