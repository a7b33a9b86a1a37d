import fs from "node:fs";
import git from "isomorphic-git";
import http from "isomorphic-git/http/node";
import { applyFix, job, timedPerLine } from "./job.mjs";

await timedPerLine(async (dir, branch) => {
  const repository = { fs, dir, cache: {} };
  await git.clone({ ...repository, http, url: job.url, ref: branch, singleBranch: true, depth: 1, noTags: true });
  await applyFix(dir, branch);
  const changed = (await git.statusMatrix(repository)).filter(([, head, folder]) => head !== folder);
  await git.add({ ...repository, filepath: changed.map(([path]) => path) });
  await git.commit({ ...repository, message: "Fix", author: { name: "Bench", email: "bench@example.invalid" } });
  await git.push({ ...repository, http, remoteRef: `refs/heads/bench-fix/${branch}` });
});
