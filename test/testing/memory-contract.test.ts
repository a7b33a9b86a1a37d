import { nativeGit } from "everyline/node";
import { hostContract, memoryHost } from "everyline/testing";
import { test } from "vitest";
import { tempDir, tempRepository } from "../support/repository.ts";

// host-contract.test.ts runs every check on memoryHost. These are the ones for which it reads real git.
test.each(["gives its own commits", "keeps a fork's branch apart"])("memoryHost on real git %s", async (start) => {
  const [origin, fork] = [1, 2].map(() => tempRepository({ main: { "a.txt": "a\n" } }).path);
  const git = nativeGit({ dir: tempDir() });
  const host = memoryHost({ remotes: { "acme/widgets": origin, "bot/widgets": fork }, git });
  const checks = hostContract({ host, git, repository: "acme/widgets", fork: "bot/widgets", timeout: 0 });
  await checks.find(({ name }) => name.startsWith(start)).run();
});
