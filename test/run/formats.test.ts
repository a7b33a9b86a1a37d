import { readFileSync } from "node:fs";
import { executePlan, planRun, planSchema, renderReport, reportSchema, taskSchema } from "everyline";
import { localShell, nativeGit } from "everyline/node";
import { expect, test } from "vitest";
import { tempDir } from "../support/repository.ts";
import { buggy, healthy, noAgent, old, project, results, workBranch } from "./fixture.ts";

const stored = (name: string) => readFileSync(`test/formats/run-1/${name}`, "utf8");
const [task, plan, report] = ["task", "plan", "report"].map((name) => JSON.parse(stored(`${name}.json`)));
const lines = { "1.x": old, "2.x": buggy, "3.x": healthy, main: healthy };

test("a stored task, plan and report of format 1 open whole", () => {
  expect([taskSchema.parse(task), planSchema.parse(plan), reportSchema.parse(report)]).toEqual([task, plan, report]);
  const planned = planRun(task, [{ id: "acme/widgets", defaultBranch: "main" }]);
  expect(planned.targets.map(({ workBranch }) => workBranch)).toEqual(plan.targets.map(({ workBranch }) => workBranch));
  expect(renderReport(report)).toContain("1 opened, 2 unchanged, 1 failed.");
});

test.each(["trailers", "pull request"])("work that format 1 recorded in its %s is not done again", async (where) => {
  const { origin, host } = project(lines);
  const message = where === "trailers" ? stored("commit.txt") : "Squashed by hand";
  origin.commit(workBranch("2.x"), healthy, { from: "2.x", message });
  if (where === "pull request") host.pullRequests.push(structuredClone(report.targets[1].pullRequest));

  const options = { host, agent: noAgent, git: nativeGit({ dir: tempDir() }), shell: localShell({ sandbox: false }) };
  expect(results(await executePlan({ ...plan, targets: [plan.targets[1]] }, options))).toEqual({ "2.x": "opened" });
});
