import { createTask, planRun, renderPlan } from "everyline";
import { expect, test } from "vitest";

const repositories = [{ id: "acme/widgets", defaultBranch: "main" }];
const plan = (pullRequest: object) =>
  planRun(
    createTask({ id: "fix", title: "Fix", spec: "Fix it.", repository: "acme/widgets", pullRequest }, repositories),
    repositories,
  );

test.each([
  [{ assignees: ["@someone"] }, /assignees +someone/],
  [{ milestone: "1.0" }, /milestone +1\.0/],
  [{ autoMerge: true }, /auto-merge +yes/],
])("a plan with %j shows it, and needs a runner that knows it", (options, shown) => {
  expect(renderPlan(plan(options))).toMatch(shown);
  expect(plan(options).requires).toEqual(["pull-request-options"]);
  expect(plan({ labels: ["bug"] }).requires).toEqual([]);
});
