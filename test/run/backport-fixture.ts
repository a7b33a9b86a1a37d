import { createTask, executePlan, planRun } from "everyline";
import { localShell, nativeGit } from "everyline/node";
import { memoryHost, scriptedAgent } from "everyline/testing";
import { tempDir, tempRepository } from "../support/repository.ts";
import { REPOSITORY } from "./fixture.ts";

const padding = Array.from({ length: 12 }, (_, i) => `# line ${i}\n`).join("");
export const lib = (answer: string, end = "") => `answer() { echo ${answer}; }\n${padding}${end}`;
export const TEST = { "test/answer.sh": '. ./main.sh; test "$(answer)" = 42\n' };
export const FIX = { "lib.sh": lib("42"), ...TEST };
const START = { "lib.sh": lib("41"), "main.sh": ". ./lib.sh\n", "test/old.sh": "true\n" };

/** A repository whose lines left main with these edits, and a way to backport commits of main to them. */
export function backports(lines, settings = {}, make = tempRepository) {
  const origin = make({ main: START });
  for (const [line, files] of Object.entries(lines)) origin.commit(line, { LINE: line, ...files }, { from: "main" });
  const host = memoryHost({ remotes: { [REPOSITORY]: origin.remote ?? origin.path } });
  const checks = { verify: "for t in test/*.sh; do sh $t; done" };
  const repositories = [
    { id: REPOSITORY, defaultBranch: "main", maintainedBranches: Object.keys(lines), checks, ...settings },
  ];
  const run = (commits, { script, task = {}, source = {}, dir = tempDir(), ...options } = {}) => {
    const input = {
      id: "backport-7",
      title: "fix(lib): answer 42",
      spec: "Backport it.",
      repository: REPOSITORY,
      targets: "maintained",
    };
    const created = createTask({ ...input, source: { commits, ...source }, ...task }, repositories);
    const ports = { host, git: nativeGit({ dir }), shell: localShell({ sandbox: false }) };
    return executePlan(planRun(created, repositories), {
      ...ports,
      agent: script && scriptedAgent(script),
      ...options,
    });
  };
  const pull = (line: string) => host.pullRequests.findLast(({ base }) => base === line);
  const log = (line: string, format: string) =>
    origin.git("log", `--format=${format}`, `${line}..everyline/backport-7/${line}`);
  return { origin, host, run, pull, log };
}
