// Planning does no I/O, so a host application can test its settings with no repository, network or agent.
import { admitRun, createTask, planRun, type RepositorySettings, updateTask } from "everyline";
import { expect, test } from "vitest";

const repositories: RepositorySettings[] = [
  {
    id: "acme/widgets",
    defaultBranch: "3.x",
    maintainedBranches: ["1.x", "2.x", "3.x"],
    newTasks: "maintained",
    checks: { setup: "npm ci", verify: "npm test" },
    branchChecks: { "1.x": { verify: "make test" } },
  },
];

const task = createTask(
  {
    id: "fix-412",
    title: "Ignore __proto__ keys",
    spec: "Parsing must not set a prototype.",
    repository: "acme/widgets",
  },
  repositories,
);

test("a fix goes to every maintained line, each with its own checks", () => {
  expect(planRun(task, repositories).targets).toMatchObject([
    { workBranch: "everyline/fix-412/1.x", checks: { setup: "npm ci", verify: "make test" } },
    { workBranch: "everyline/fix-412/2.x", checks: { setup: "npm ci", verify: "npm test" } },
    { workBranch: "everyline/fix-412/3.x", checks: { setup: "npm ci", verify: "npm test" } },
  ]);
});

test("an old runner gets the task only once it is narrowed to one line", () => {
  const runners = [{ id: "old", capabilities: [] }];
  const narrowed = updateTask(task, { targets: [{ branch: "3.x" }] }, repositories);

  expect(admitRun(planRun(task, repositories), runners).admitted).toBe(false);
  expect(admitRun(planRun(narrowed, repositories), runners)).toEqual({ admitted: true, runners });
});
