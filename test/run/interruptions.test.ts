import { expect, test } from "vitest";
import { aroundPush, buggy, fix, old, project, REPOSITORY, results } from "./fixture.ts";

const targets = [{ branch: "1.x" }, { branch: "2.x" }, { branch: "3.x", createFrom: "2.x" }].map((target) => ({
  repository: REPOSITORY,
  ...target,
}));

/** Runs until the nth moment, which is just before or just after an effect, and then repeats the run in full. */
async function interruptedAt(moment: number) {
  const { run, origin, host } = project({ "1.x": old, "2.x": buggy }, {}, { targets });
  const controller = new AbortController();
  let moments = 0;
  const pass = () => {
    if (moments++ === moment) controller.abort();
    controller.signal.throwIfAborted();
  };
  // One effect at a time, so that each moment is the same in every run. After the cut, nothing more gets out.
  let queue: Promise<unknown> = Promise.resolve();
  const effect = (act) => {
    const result = queue.then(async () => {
      pass();
      const value = await act();
      pass();
      return value;
    });
    queue = result.catch(() => {});
    return result;
  };
  const dying = {
    ...host,
    openPullRequest: (draft) => effect(() => host.openPullRequest(draft)),
    updatePullRequest: (...args) => effect(() => host.updatePullRequest(...args)),
  };
  await run(fix, { host: dying, git: aroundPush((_, push) => effect(push)), signal: controller.signal }).catch(
    () => {},
  );
  const report = await run(fix);

  const linked = ({ body }) => host.pullRequests.filter(({ url }) => body.includes(`(${url})`)).length;
  const end = {
    report: [results(report), report.targets[2].createdFrom],
    branches: origin.branches().map((name) => [name, origin.git("log", "--format=%T", name)]),
    pullRequests: host.pullRequests.map((pull) => [pull.title, pull.head, pull.state, linked(pull)]).sort(),
  };
  return { moments, end };
}

test("a run that is interrupted around each effect on the remote always ends the same when repeated", async () => {
  const whole = await interruptedAt(-1);
  // The marker and the line, three pushes, three pull requests, and links added to the first two.
  expect(whole.moments).toBe(2 * 10);
  expect(whole.end.report).toEqual([{ "1.x": "opened", "2.x": "opened", "3.x": "opened" }, "2.x"]);
  expect(whole.end.pullRequests.map((pull) => pull.at(-1))).toEqual([2, 2, 2]);
  for (let moment = 0; moment < whole.moments; moment++) {
    expect((await interruptedAt(moment)).end, `moment ${moment}`).toEqual(whole.end);
  }
}, 300_000);
