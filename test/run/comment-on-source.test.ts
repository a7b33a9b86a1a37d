import { EverylineError } from "everyline";
import { expect, test } from "vitest";
import { backports, FIX } from "./backport-fixture.ts";
import { REPOSITORY as repository } from "./fixture.ts";

async function original() {
  const { origin, host, run } = backports({ a: {}, b: {} }, { checks: undefined });
  const headCommit = origin.commit("main", FIX);
  const { id, url } = await host.openPullRequest({
    repository,
    head: "fix",
    base: "main",
    headCommit,
    title: "",
    body: "",
  });
  const { comments } = host.records({ repository, id });
  const backport = (branch: string, methods = {}) =>
    run([headCommit], {
      source: { pullRequest: { id, url } },
      task: { targets: [{ branch }] },
      host: { ...host, ...methods },
    });
  const lists = () =>
    comments.map(
      ({ body }) =>
        body
          .match(/(?<=✅ `)\w/g)
          ?.sort()
          .join() ?? body,
    );
  return { host, comments, backport, lists };
}

test("two first runs that comment at the same moment leave one list, with the lines of both", async () => {
  const { host, backport, lists } = await original();
  const waiting = [];
  async function addComment(...args) {
    await new Promise((resolve) => waiting.push(resolve) >= 2 && waiting.map((go) => go()));
    return host.addComment(...args);
  }
  await Promise.all([backport("a", { addComment }), backport("b", { addComment })]);
  expect(lists()).toEqual(["a,b", "See the list of backports above."]);
});

test("a listing that lags leads to no second comment", async () => {
  const { backport, lists } = await original();
  await backport("a", { listComments: async () => [] });
  expect(lists()).toEqual(["a"]);
});

test("a run with another writer's token goes on with the same comment, and has its own only where it may not", async () => {
  const { host, comments, backport, lists } = await original();
  await backport("a");
  comments[0].author = "maintainer";
  host.writers.add("maintainer");
  await backport("b");
  expect(lists()).toEqual(["a,b"]);

  comments[0].body = comments[0].body.replace(/\n.*`b`.*/, "");
  await backport("b", { editComment: () => Promise.reject(new EverylineError("permission-denied", "403")) });
  expect(lists()).toEqual(["a", "a,b"]);
});
