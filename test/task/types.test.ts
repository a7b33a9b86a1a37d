import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../support/repository.ts";

const root = join(import.meta.dirname, "../..");

const PROGRAM = `
import type { RepositorySettings } from ${JSON.stringify(join(root, "src/task/types.ts"))};

const plain = [{ id: "acme/widgets", defaultBranch: "2.x", maintainedBranches: ["1.x"], newTasks: "maintained" }];
const frozen = [{ id: "acme/widgets", defaultBranch: "2.x", maintainedBranches: ["1.x"], testPaths: ["qa/"] }] as const;
export const all: (readonly RepositorySettings[])[] = [plain, frozen];
`;

test("settings type-check as people write them: with no annotation, or as const", async () => {
  const cwd = tempDir();
  writeFiles(cwd, { "main.ts": PROGRAM });
  const flags = ["--strict", "--noEmit", "--allowImportingTsExtensions", "--skipLibCheck", "--lib", "es2022"];
  const tsc = await execa(join(root, "node_modules/.bin/tsc"), [...flags, "main.ts"], { cwd, reject: false });
  expect(tsc).toMatchObject({ stdout: "", exitCode: 0 });
});
