import { admitRun, createTask, isWorkBranch, pickLines, planRun, planSchema, targetLayout } from "everyline";
import { expect, test } from "vitest";

const repository = "acme/widgets";
const base = { id: repository, defaultBranch: "main", maintainedBranches: ["2.x", "release/1.4"] };
function plan(settings = {}, input = {}, ...others) {
  const repositories = [{ ...base, ...settings }, ...others];
  const task = { id: "fix-1", title: "Fix", spec: "Fix it.", repository, targets: "maintained", ...input };
  return planRun(createTask(task, repositories), repositories);
}
const nameOf = (workBranch, id, branch) => targetLayout(id, { repository, branch }, { workBranch }).workBranch;

test("a plan has the new fields, and needs a newer runner, only where they are used", () => {
  expect(plan({ workBranch: " everyline/{task}/{line} ", fork: "" })).toEqual(plan());
  expect(JSON.stringify(plan())).not.toMatch(/fork|template/i);
  const planned = plan({ workBranch: "bot/{line}/{task}", fork: "bot/widgets" });
  expect(planned.targets.map(({ workBranch }) => workBranch)).toEqual(["bot/2.x/fix-1", "bot/release/1.4/fix-1"]);
  const { reason } = admitRun(planned, [{ id: "old", capabilities: ["multi-target"] }]);
  expect(reason).toContain("lacks fork and work-branch-template");
});

test.each([
  ["bot/{task}", "or else {hash}"],
  ["bot/{line}", "or else {hash}"],
  ["bot/{task}-{line}", "or else {hash}"],
  ["main", "or else {hash}"],
  ["{line}/{task}", "must start with fixed text"],
  ["bot/{id}/{line}", "only {task}, {line} and {hash}"],
  ["bot/{task}/{line}/{task}", "only once"],
  ["bot x/{task}/{line}", "may hold only ASCII"],
  ["bot/{task}/{line}.lock", ".lock"],
  ["refs/heads/{task}/{line}", "full ref"],
  [`${"b".repeat(100)}/{hash}`, "at most 100"],
  ["re{task}/{line}", "also fits the line release/1.4"],
])("the template %s is refused", (workBranch, reason) => {
  const issues = [{ path: [0, "workBranch"], message: expect.stringContaining(reason) }];
  expect(() => plan({ workBranch })).toThrow(expect.objectContaining({ code: "invalid-settings", issues }));
});

test.each([
  "bot/{task}/{line}",
  "bot-{line}/for-{task}",
  "bugfix/{task}-{hash}",
  "bot/{task}-{line}-{hash}",
  "b{hash}-x",
])("%s gives each task and line a name of its own, which is known for a work branch", (template) => {
  const ids = ["a", "a-b", "b", `${"x".repeat(199)}1`, `${"x".repeat(199)}2`];
  const names = ids.flatMap((id) => ["c", "b-c", "b/c", "C"].map((line) => nameOf(template, id, line)));
  expect(new Set(names).size).toBe(20);
  expect(names.filter((name) => name.length > 200 || !isWorkBranch(name, { workBranch: template }))).toEqual([]);
  expect(names.filter((name) => isWorkBranch(name))).toEqual([]);
});

test("the name in the manual stays as it is", () => {
  expect(nameOf("bugfix/{task}-{hash}", "fix-412", "17-0-stable")).toBe("bugfix/fix-412-ad8f717916d4");
});

test("a name that only this task makes invalid, or makes a line's, is refused", () => {
  expect(() => plan({ workBranch: "bot.{task}/{line}" }, { id: "lock" })).toThrow("change the task's id");
  const targets = [{ branch: "2.x" }, { branch: "bot/fix-1/2.x" }];
  expect(() => plan({ workBranch: "bot/{task}/{line}" }, { targets })).toThrow("bot/fix-1/2.x is a line");
});

test.each([
  { workBranch: "main" },
  { workBranch: "main", workBranchTemplate: "main" },
  { workBranch: "bot/other/2.x" },
  { workBranchTemplate: undefined },
])("a plan from a queue cannot choose %j", (change) => {
  const planned = plan({ workBranch: "bot/{task}/{line}" });
  expect(planSchema.safeParse(planned).success).toBe(true);
  Object.assign(planned.targets[0], change);
  expect(planSchema.safeParse(planned).success).toBe(false);
});

test("work branches are not picked as lines", () => {
  const branches = ["16-0-stable", "everyline/fix/16-0-stable", "bot/fix/16-0-stable", "bots/x/16-0-stable"];
  const picked = pickLines(branches, { pattern: /-stable$/, workBranch: "bot/{task}/{line}" });
  expect(picked).toEqual(["16-0-stable", "bots/x/16-0-stable"]);
});

test("what a fork cannot do is refused when it is planned", () => {
  const fork = "bot/widgets";
  expect(() => plan({ fork: "Acme/Widgets" })).toThrow("is the repository itself");
  expect(() => plan({ fork: "https://example.com/bot/widgets" })).toThrow("not an address");
  expect(() => plan({ fork }, { targets: [{ branch: "3.x", createFrom: "2.x" }] })).toThrow(
    "cannot start the line 3.x",
  );
  const targets = [{ branch: "2.x" }, { repository: "acme/other", branch: "2.x" }];
  expect(() => plan({ fork }, { targets }, { ...base, id: "acme/other", fork })).toThrow("its own fork");
});
