import { gitea } from "everyline/gitea";
import { github } from "everyline/github";
import { gitlab } from "everyline/gitlab";
import { expect, test, vi } from "vitest";

const hosts = { github, gitlab, gitea };
const empty = () => vi.fn(async (_url: string, _init: RequestInit) => Response.json([]));

test.each([
  ["github", undefined, "https://api.github.com/repos/acme/widgets", "https://github.com"],
  ["github", "https://github.com/", "https://api.github.com/repos/acme/widgets", "https://github.com"],
  ["github", "https://api.github.com", "https://api.github.com/repos/acme/widgets", "https://github.com"],
  ["github", "https://acme.ghe.com", "https://api.acme.ghe.com/repos/acme/widgets", "https://acme.ghe.com"],
  ["github", "https://git.test/api/v3/", "https://git.test/api/v3/repos/acme/widgets", "https://git.test"],
  ["gitlab", undefined, "https://gitlab.com/api/v4/projects/acme%2Fwidgets/repository", "https://gitlab.com"],
  ["gitlab", "git.test/a/api/v4", "https://git.test/a/api/v4/projects/acme%2Fwidgets/repository", "https://git.test/a"],
  [
    "gitlab",
    "http://www.gitlab.com/acme",
    "https://gitlab.com/api/v4/projects/acme%2Fwidgets/repository",
    "https://gitlab.com",
  ],
  [
    "gitlab",
    "git.test/api/v4/projects",
    "https://git.test/api/v4/projects/acme%2Fwidgets/repository",
    "https://git.test",
  ],
  ["github", "https://git.test/api/graphql", "https://git.test/api/v3/repos/acme/widgets", "https://git.test"],
  ["gitea", "https://git.test/a/api/swagger#/", "https://git.test/a/api/v1/repos/acme/widgets", "https://git.test/a"],
  ["gitea", "https://git.test//api/v1", "https://git.test/api/v1/repos/acme/widgets", "https://git.test"],
  ["gitea", "git.test/api/v2/a", "https://git.test/api/v2/a/api/v1/repos/acme/widgets", "https://git.test/api/v2/a"],
  ["gitea", " http://git.test:3000/a/\n", "http://git.test:3000/a/api/v1/repos/acme/widgets", "http://git.test:3000/a"],
  ["gitea", "git.test:3000/api/v1", "https://git.test:3000/api/v1/repos/acme/widgets", "https://git.test:3000"],
])("%s with the base URL %j finds its API and its repositories", async (name, baseUrl, api, site) => {
  const fetch = empty();
  const host = hosts[name]({ token: "secret", baseUrl, fetch });
  await host.listBranches("acme/widgets");
  expect(fetch.mock.calls[0][0].split("?")[0]).toBe(`${api}/branches`);
  expect((await host.remote("acme/widgets.git")).url).toBe(`${site}/acme/widgets.git`);
});

test.each([undefined, "", "ssh://git.test", "not a url", "https://me:hunter2@git.test"])(
  "the base URL %j is refused, without being quoted",
  (baseUrl) => {
    const error = { code: "invalid-options", message: expect.not.stringContaining("hunter2") };
    expect(() => gitea({ token: "secret", baseUrl })).toThrow(expect.objectContaining(error));
  },
);

test.each(["widgets", "acme/..", "../user", "acme/a/b", "acme/a?b", "acme/%2e%2e", "https://me:hunter2@git.test/a/b"])(
  "the id %j is refused before any request",
  async (repository) => {
    const fetch = empty();
    const error = { code: "invalid-settings", message: expect.not.stringContaining("hunter2") };
    await expect(github({ token: "secret", fetch }).listBranches(repository)).rejects.toMatchObject(error);
    expect(fetch).not.toHaveBeenCalled();
  },
);

test("a token function is asked afresh for each call, with the repository", async () => {
  let count = 0;
  const host = github({ token: async (repository) => `${repository}-${++count}\n`, fetch: empty() });
  expect((await host.remote("acme/a")).credentials).toEqual({ username: "x-access-token", password: "acme/a-1" });
  expect((await host.remote("acme/a")).credentials?.password).toBe("acme/a-2");
});

test.each([undefined, " ", "hunter2\nmore", "“hunter2”"])("the token %j is refused, without being quoted", (token) => {
  const error = { code: "bad-credentials", retryable: false, message: expect.not.stringContaining("hunter2") };
  return expect(github({ token, fetch: empty() }).listBranches("acme/widgets")).rejects.toMatchObject(error);
});

test("a token function that fails is named, and one that hangs can be cancelled", async () => {
  const failing = github({ token: () => Promise.reject(new Error("vault sealed")), fetch: empty() });
  await expect(failing.listBranches("acme/widgets")).rejects.toThrow(/token function failed.*vault sealed/);
  const stop = new AbortController();
  const asked = github({ token: () => new Promise(() => {}) }).remote("acme/widgets", stop);
  stop.abort();
  await expect(asked).rejects.toMatchObject({ code: "cancelled" });
});
