import { nativeGit } from "everyline/node";
import { hostContract } from "everyline/testing";
import { tempDir } from "../../support/repository.ts";
import type { githubStandIn } from "./github.ts";

export async function runContract(start: typeof githubStandIn) {
  const { site, host } = await start();
  for (const { name, run } of hostContract({ host, repository: site.repository, git: nativeGit({ dir: tempDir() }) })) {
    await run().catch((cause) => Promise.reject(new Error(`Broke the promise "${name}"`, { cause })));
  }
}
