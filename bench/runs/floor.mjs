import { countFiles, exec, job, timedPerLine } from "./job.mjs";

const UNPACK = 'mkdir "$1" && git -C "$2" archive "refs/heads/$3" | tar -x -C "$1"';

await timedPerLine(async (folder, branch) => {
  await exec("bash", ["-o", "pipefail", "-c", UNPACK, "bash", folder, job.path, branch]);
  await countFiles(folder, branch);
});
