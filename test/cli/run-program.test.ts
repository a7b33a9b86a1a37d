import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runProgram } from "../../src/cli/board/run-program.ts";
import { tempDir } from "../support/repository.ts";

const run = (...command: string[]) => runProgram(command, new AbortController().signal);

test("a program's exit code is passed on, and only a single argument is read by a shell", async () => {
  expect(await run("true && exit 7")).toBe(7);
  expect(await run("test", "a; exit 7", "=", "a; exit 7")).toBe(0);
});

test("a program that is missing is named", () =>
  expect(run("no-such-program")).rejects.toThrow(/Cannot start no-such-program.*ENOENT/));

test.each([
  ["SIGTERM", ""],
  ["SIGKILL", "trap '' TERM;"],
])("an interrupted program is ended by %s", async (endedBy, trap) => {
  const started = join(tempDir(), "started");
  const controller = new AbortController();
  const running = runProgram(["sh", "-c", `${trap} touch "$0"; exec sleep 30`, started], controller.signal);
  await vi.waitUntil(() => existsSync(started), 20_000);
  controller.abort();
  await expect(running).rejects.toThrow(`sh was ended by ${endedBy}.`);
});
