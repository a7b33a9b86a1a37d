import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { git } from "../support/repository.ts";

test("the example starts 11.0 at 10.0's commit, and offers it once its upgrade is open", async () => {
  const { stdout } = await execa("tsx", ["examples/new-line.ts"], { preferLocal: true });
  const [, origin] = /^The repository is (.+origin\.git)$/m.exec(stdout);
  onTestFinished(() => rmSync(dirname(origin), { recursive: true }));

  expect(stdout).toContain("11.0 starts from 10.0.");
  expect(stdout).toMatch(/before the run: nothing\n.*\n11\.0 +opened.*after the run: 11\.0\n/s);
  expect(git(origin, "rev-parse", "11.0")).toBe(git(origin, "rev-parse", "10.0"));
  expect(git(origin, "show", "everyline/framework-11/11.0:manifest.toml")).toBe("framework = 11");
});
