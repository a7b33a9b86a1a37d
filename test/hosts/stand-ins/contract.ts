import { nativeGit } from "everyline/node";
import { hostContract } from "everyline/testing";
import { tempDir } from "../../support/repository.ts";
import type { githubStandIn } from "./github.ts";

export async function runContract(start: typeof githubStandIn) {
  const { site, host, outsiders } = await start();
  const options = { host, outsiders, repository: site.repository, fork: site.makeFork(), timeout: 0 };
  for (const { name, run } of hostContract({ ...options, git: nativeGit({ dir: tempDir() }) })) {
    await run().catch((cause) => Promise.reject(new Error(`Broke the promise "${name}"`, { cause })));
  }
}
