import { join } from "node:path";
import { localHost, nativeGit } from "everyline/node";
import { hostContract } from "everyline/testing";
import { expect, test } from "vitest";
import { tempDir, tempRepository } from "../support/repository.ts";

function suite(dir: string, remote: string) {
  const host = localHost({ dir: join(dir, "pulls"), remotes: { "acme/widgets": remote } });
  return hostContract({ host, git: nativeGit({ dir: join(dir, "work") }), repository: "acme/widgets", timeout: 0 });
}

test.each(suite("unused", "unused").map(({ name }, i) => [name, i] as const))("localHost %s", async (_, i) => {
  const origin = tempRepository({ main: { "a.txt": "a\n" }, "1.x": {} });
  const before = origin.git("for-each-ref");
  await suite(tempDir(), origin.path)[i].run();
  expect(origin.git("for-each-ref")).toBe(before);
});
