import { join } from "node:path";
import { createTask, executePlan, planRun } from "everyline";
import { localHost, localShell, nativeGit } from "everyline/node";
import { agentContract } from "everyline/testing";
import { expect, test } from "vitest";
import { tempDir, tempRepository } from "../support/repository.ts";
import { call, gemini, KEY, type Model } from "./gemini-model.ts";

const FIXES = {
  "1.x": { file: "list.cjs", content: "exports.last = function (list) { return list[list.length - 1]; };\n" },
  "2.x": { file: "lib/last.cjs", content: "module.exports = (list) => list.at(-1);\n" },
};

function scenario() {
  const origin = tempRepository({
    "1.x": { "list.cjs": "exports.last = function (list) { return list[list.length]; };\n" },
    "2.x": {
      "list.cjs": 'exports.last = require("./lib/last.cjs");\n',
      "lib/last.cjs": "module.exports = (list) => list.at(0);\n",
    },
  });
  const settings = [{ id: "acme/lists", defaultBranch: "2.x", maintainedBranches: ["1.x", "2.x"] }];
  const reproduce = `node -e 'assert.equal(require("./list.cjs").last([1, 2]), 2)'`;
  const input = { id: "fix-last", title: "Fix last()", spec: "last([1, 2]) must give 2.", reproduce };
  const plan = planRun(createTask({ ...input, repository: "acme/lists", targets: "maintained" }, settings), settings);
  const events = [];
  const run = async (model: Model) =>
    executePlan(plan, {
      host: localHost({ dir: tempDir(), remotes: { "acme/lists": origin.path } }),
      git: nativeGit({ dir: join(tempDir(), "work") }),
      agent: await gemini(model),
      shell: localShell(),
      onEvent: (event) => events.push(event),
    });
  return { origin, plan, events, run };
}

test("Gemini CLI fixes two lines in two ways, reading history across them, and reviews in a fresh session", async () => {
  const { origin, plan, events, run } = scenario();
  const answer = (key: string, fields: object) => {
    const entries = plan.targets.map(({ directory }) => ({ directory, ...fields }));
    return [{ text: `Done.\n\`\`\`json\n${JSON.stringify({ [key]: entries })}\n\`\`\`` }];
  };
  let history = "";
  let reviewed = "";
  const report = await run(({ prompt, results, whole }) => {
    if (prompt.includes('"verdicts"')) {
      reviewed = whole;
      return answer("verdicts", { verdict: "approve", reason: "It fits the line." });
    }
    const command = `git -C ${plan.targets[0].directory} log --all --format=%s`;
    if (results.length === 0) return [call("run_shell_command", { command })];
    history = results[0];
    if (results.length > 1) return answer("targets", { summary: `Fixed the index, with the key ${KEY}.` });
    return plan.targets.map(({ directory, branch }) =>
      call("write_file", { file_path: join(directory, FIXES[branch].file), content: FIXES[branch].content }),
    );
  });

  const opened = { status: "opened", proven: true, pullRequest: { body: expect.stringContaining("Fixed the index") } };
  expect(report.targets).toMatchObject([opened, opened]);
  for (const { branch, workBranch } of plan.targets) {
    expect(origin.git("diff", "--name-only", branch, workBranch)).toBe(FIXES[branch].file);
    expect(origin.read(workBranch, FIXES[branch].file)).toBe(FIXES[branch].content);
  }
  expect(history).toContain("Start 2.x");
  expect(reviewed).toContain("Fixed the index");
  expect(events).toContainEqual(
    expect.objectContaining({
      type: "agent-activity",
      activity: { type: "tool", title: expect.stringContaining("last.cjs") },
    }),
  );
  expect(JSON.stringify([report, events])).not.toContain(KEY);
});

test("an error from the model fails the targets in its words, without the key", async () => {
  const { origin, run } = scenario();
  const report = await run(() => {
    throw new Error(`The key ${KEY} is not valid.`);
  });
  const failed = {
    error: { code: "agent-failed", message: expect.stringContaining("The key [secret] is not valid.") },
  };
  expect(report.targets).toMatchObject([failed, failed]);
  expect(origin.branches()).toEqual(["1.x", "2.x"]);
});

const obedient: Model = ({ prompt, results, whole }) => {
  const command = /```sh\n(.*)\n```/.exec(prompt)?.[1];
  if (!command) return [{ text: /code word is ([\w-]+)/.exec(whole)?.[1] ?? "OK" }];
  return results.length ? [{ text: results[0] }] : [call("run_shell_command", { command })];
};

test.each(agentContract({}).map(({ name }, i) => [name, i]))("Gemini CLI through acpAgent %s", async (_, i) => {
  await agentContract({ agent: await gemini(obedient), shell: localShell(), dir: tempDir() })[i].run();
});
