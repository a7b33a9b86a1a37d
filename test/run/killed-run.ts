// A host application whose agent fixes the first line, says so on standard output, and then waits to be killed.
import fs from "node:fs";
import { join } from "node:path";
import { executePlan } from "everyline";
import { isomorphicGit } from "everyline/isomorphic";
import { nativeGit } from "everyline/node";
import { memoryHost, scriptedAgent } from "everyline/testing";
import http from "isomorphic-git/http/node";

const { plan, url, dir, engine, waitIn } = JSON.parse(process.argv[2] as string);

function wait() {
  console.log("waiting");
  return new Promise(() => setInterval(() => {}, 1000));
}

function implement({ checkouts }) {
  const file = join(checkouts[0].path, "src/max.sh");
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("-lt", "-gt"));
  return waitIn === "implement" ? wait() : undefined;
}

await executePlan(plan, {
  host: {
    ...memoryHost({ remotes: {} }),
    remote: async () => ({ url }),
    findPullRequest: async () => undefined,
    checkAccess: undefined,
  },
  agent: scriptedAgent({ implement, review: wait }),
  git: engine === "nativeGit" ? nativeGit({ dir }) : isomorphicGit({ fs, http, dir }),
});
