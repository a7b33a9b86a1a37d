import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startGitea } from "../../test/support/gitea.ts";
import { tempRepository } from "../../test/support/repository.ts";
import { servePage } from "./page-server.ts";
import { sample } from "./sample.ts";

const page = await servePage();
console.log(`To use a Gitea of your own, open ${page.url}`);

console.log("Starting a throwaway Gitea with a sample repository…");
const gitea = await startGitea().catch((error) => console.log(`There is no sample. ${error.message}`));
if (gitea) {
  const dir = mkdtempSync(join(tmpdir(), "everyline-sample-"));
  const repository = await gitea.createRepository("widgets", tempRepository(sample, dir).path);
  rmSync(dir, { recursive: true });
  // So that its pull requests can be read without signing in.
  await gitea.api("PATCH", `repos/${repository}`, { private: false });
  const settings = new URLSearchParams({ baseUrl: gitea.url, repository, token: gitea.token });
  console.log(`To try the sample, open ${page.url}#${settings}`);
}

console.log("Press Ctrl-C to stop.");
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => Promise.resolve(gitea?.stop()).finally(() => process.exit()));
}
