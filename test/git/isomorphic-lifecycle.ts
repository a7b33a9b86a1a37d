// A task's whole life on isomorphicGit, as a program of its own, so that it can be started with no git on the PATH.
import fs from "node:fs";
import { applySweep, createTask, executePlan, planRun, planSweep, taskStatus } from "everyline";
import { gitea } from "everyline/gitea";
import { isomorphicGit } from "everyline/isomorphic";
import { scriptedAgent } from "everyline/testing";
import http from "isomorphic-git/http/node";
import which from "which";

const { baseUrl, token, repository, dir, fix } = JSON.parse(process.argv[2]);
const remote = { host: gitea({ baseUrl, token }), git: isomorphicGit({ fs, http, dir, history: 1 }) };
const settings = [{ id: repository, defaultBranch: "main", maintainedBranches: ["1.x", "2.x"] }];
const targets = [{ branch: "1.x" }, { branch: "2.x" }, { branch: "3.x", newLine: true }];
const taskWith = (ref: string) =>
  createTask({ id: "fix", title: "Fix", spec: "Fix it.", repository, targets, references: [{ ref }] }, settings);
const editing = (edit: (path: string, cwd: string) => void) =>
  scriptedAgent({ implement: ({ checkouts, cwd }) => checkouts.map(({ path }) => edit(path, cwd)) });

const missing = planRun(taskWith("2".repeat(40)), settings);
const refusal = await executePlan(missing, { ...remote, agent: editing(() => {}) }).catch(({ code }) => code);

const plan = planRun(taskWith(fix), settings);
const { directory } = plan.references.find(({ ref }) => ref === fix);
const copy = editing((path, cwd) => fs.copyFileSync(`${cwd}/${directory}/sum.js`, `${path}/sum.js`));
const first = await executePlan(plan, { ...remote, agent: copy });

const revision = planRun(taskWith(fix), settings, { feedback: [{ repository, branch: "2.x", text: "Add a note." }] });
const note = editing((path) => fs.writeFileSync(`${path}/NOTE`, "note\n"));
const revised = await executePlan(revision, { ...remote, agent: note });

const { pullRequest, commit } = first.targets[0];
await remote.host.mergePullRequest(pullRequest, { headCommit: commit });
const swept = await applySweep(planSweep(await taskStatus(plan, remote)), remote);

console.log(JSON.stringify({ git: which.sync("git", { nothrow: true }), refusal, first, revised, swept }));
