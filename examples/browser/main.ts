import LightningFS from "@isomorphic-git/lightning-fs";
import { Buffer } from "buffer/";
import {
  createTask,
  EverylineError,
  executePlan,
  type GitHost,
  type Plan,
  pickLines,
  planRun,
  type RepositorySettings,
} from "everyline";
import { gitea } from "everyline/gitea";
import { isomorphicGit } from "everyline/isomorphic";
import http from "isomorphic-git/http/web";
import { replacingAgent } from "./agent.ts";
import { byId, choices, clearProblems, fieldOf, formOf, showChoices, showProblem } from "./dom.ts";
import { showLines } from "./lines.ts";

// isomorphic-git uses Node's Buffer.
Object.assign(globalThis, { Buffer });

const [connectForm, taskForm, runForm] = [formOf("connect"), formOf("task"), formOf("run")];
const fs = new LightningFS("everyline-example");
const git = isomorphicGit({ fs, http, dir: "/work" });

let connection: { host: GitHost; repository: string } | undefined;
let plan: Plan | undefined;

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
const issuesOf = (error: unknown) => (error instanceof EverylineError ? error.issues : []);
const say = (text: string) => byId("summary").replaceChildren(text);

async function connect() {
  const [baseUrl, repository, token] = ["baseUrl", "repository", "token"].map((name) =>
    fieldOf(connectForm, name).value.trim(),
  );
  disconnect();
  try {
    const host = gitea({ baseUrl, token });
    const branches = await host.listBranches(repository);
    const versioned = pickLines(branches, { pattern: /^(?:release\/|v)?\d/ });
    showChoices("branches", branches, (name) => versioned.includes(name));
    connection = { host, repository };
    offerTargets();
  } catch (error) {
    const fields = {
      "bad-credentials": "token",
      "repository-not-found": "repository",
      "invalid-settings": "repository",
    };
    showProblem(
      connectForm,
      fields[(error as EverylineError).code as keyof typeof fields] ?? "baseUrl",
      messageOf(error),
    );
  }
}

function disconnect() {
  connection = undefined;
  offerTargets();
}

/** A host application would keep these in its database. */
function settings(id: string): RepositorySettings[] {
  const maintainedBranches = choices("branches");
  return [{ id, defaultBranch: "main", maintainedBranches, newTasks: "maintained" }];
}

/** A task that names no targets gets the repository's default ones, which the person can then narrow. */
function offerTargets() {
  clearProblems(connectForm);
  const dropped = choices("targets", false);
  const defaults = connection && defaultTargets(connection.repository);
  showChoices("targets", defaults ?? [], (name) => !dropped.includes(name));
  fieldOf(connectForm, "maintained").hidden = !connection;
  taskForm.inert = !defaults;
  preview();
}

function defaultTargets(repository: string): string[] | undefined {
  try {
    const { targets } = createTask({ id: "draft", title: "Draft", spec: "Draft", repository }, settings(repository));
    return targets.map(({ branch }) => branch);
  } catch (error) {
    for (const { message } of issuesOf(error)) showProblem(connectForm, "maintained", message);
  }
}

/** Planning does no I/O, so it can follow every keystroke. */
function preview() {
  clearProblems(taskForm);
  clearProblems(runForm);
  plan = connection && !taskForm.inert ? planOf(connection.repository) : undefined;
  const count = plan?.targets.length;
  if (count)
    say(`${count} ${count === 1 ? "line" : "lines"} of ${connection?.repository}. Nothing is pushed until you run it.`);
  else say(connection ? "Correct the marked fields to see the plan." : "List a repository's branches to begin.");
  showLines(plan);
  byId("instructions").textContent = plan?.instructions ?? "";
  (byId("instructions").parentElement as HTMLElement).hidden = fieldOf(runForm, "start").disabled = !plan;
}

function planOf(repository: string): Plan | undefined {
  const [id, title, spec, newLine, find] = ["id", "title", "spec", "newLine", "find"].map(
    (name) => fieldOf(taskForm, name).value,
  );
  const existing = choices("targets").map((branch) => ({ branch }));
  const targets = newLine.trim() ? [...existing, { branch: newLine, newLine: true }] : existing;
  if (!find) showProblem(taskForm, "find", "is required");
  try {
    const task = createTask({ id, title, spec, repository, targets }, settings(repository));
    return find ? planRun(task, settings(repository)) : undefined;
  } catch (error) {
    for (const { path, message } of issuesOf(error)) {
      showProblem(
        taskForm,
        path[0] === "targets" && path[1] === existing.length ? "newLine" : String(path[0]),
        message,
      );
    }
  }
}

async function run() {
  if (!plan || !connection) return;
  const controller = new AbortController();
  const agent = replacingAgent(fs, fieldOf(taskForm, "find").value, fieldOf(taskForm, "replace").value);
  fieldOf(runForm, "cancel").onclick = () => controller.abort();
  setRunning(true);
  say("Running…");
  try {
    const options = { host: connection.host, git, agent, signal: controller.signal, onEvent: showLines(plan) };
    const statuses = (await executePlan(plan, options)).targets.map(({ status }) => status);
    const count = (status: string) => `${statuses.filter((other) => other === status).length} ${status}`;
    say(`Done: ${[...new Set(statuses)].map(count).join(", ")}.`);
  } catch (error) {
    showLines(plan);
    say("The run stopped before the agent started.");
    showProblem(runForm, "", messageOf(error));
  } finally {
    setRunning(false);
  }
}

function setRunning(running: boolean) {
  if (running) clearProblems(runForm);
  connectForm.inert = taskForm.inert = fieldOf(runForm, "start").disabled = running;
  fieldOf(runForm, "cancel").hidden = !running;
}

document.addEventListener("submit", (event) => event.preventDefault());
connectForm.addEventListener("submit", connect);
connectForm.addEventListener("input", ({ target }) =>
  byId("branches").contains(target as Node) ? offerTargets() : disconnect(),
);
taskForm.addEventListener("input", preview);
runForm.addEventListener("submit", run);

// serve.ts gives the sample's address and token after the `#`, which a browser sends to no server.
const given = new URLSearchParams(location.hash.slice(1));
if (given.has("token")) {
  for (const name of ["baseUrl", "repository", "token"]) fieldOf(connectForm, name).value = given.get(name) ?? "";
  history.replaceState(null, "", location.pathname);
  await connect();
}
