import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { debianProgram } from "../support/install.ts";
import { tempDir, writeFiles } from "../support/repository.ts";

debianProgram("bwrap", "bubblewrap");

const TWO_FIXES = /^1\.x +unchanged.*\n2\.x +opened +proven.*\n3\.x +opened +proven/m;

const example = (name: string, ...args: string[]) =>
  execa("tsx", [`examples/${name}.ts`, ...args], { preferLocal: true, env: { TMPDIR: tempDir() } });

test("the host program shows progress, and opens a different fix on each line that has the bug", async () => {
  const { stdout } = await example("host-program");
  expect(stdout).toContain("agent: implement");
  expect(stdout).toMatch(TWO_FIXES);
  const diffs = stdout
    .match(/file:\S+\.md/g)
    .map((url) => readFileSync(fileURLToPath(url).replace(/md$/, "diff"), "utf8"));
  expect(diffs).toEqual([expect.stringContaining("list.length - 1"), expect.stringContaining("at(-1)")]);
});

test("the host program names an agent that is not installed", async () => {
  await expect(example("host-program", "everyline-no-such-agent")).rejects.toMatchObject({
    stderr: expect.stringMatching(/^agent-missing: .*everyline-no-such-agent/),
  });
});

test("the custom host keeps the contract, and gets the run's pull requests", async () => {
  const { stdout } = await example("custom-host");
  expect(stdout).toContain("ok: reports the head's new tip after a push");
  expect(stdout).toMatch(TWO_FIXES);
  expect(stdout).toContain("https://reviews.example.com/");
});

test("with no sandbox on the machine, a script's example says so and goes on, and a real agent's stops", async () => {
  const bin = tempDir();
  writeFiles(bin, { bwrap: "#!/bin/sh\nexit 1" });
  chmodSync(join(bin, "bwrap"), 0o755);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { stdout } = await example("host-program");
  expect(stdout).toContain("go without a sandbox");
  expect(stdout).toMatch(TWO_FIXES);
  await expect(example("host-program", "cat")).rejects.toMatchObject({
    stderr: expect.stringMatching(/^sandbox-unavailable/),
  });
});
