// An older server, a proxy or a user's own mock may lack an endpoint, a header or a field.
import { describe, expect, test } from "vitest";
import { draft, elapsed, kinds, mock, outcome, PUSH, reply, useFakeClock } from "./mock.ts";

useFakeClock();

describe.each(Object.entries(kinds))("%s", (kind, { pulls, branches, pull }) => {
  const core = {
    [`GET ${pulls}`]: [pull],
    [`POST ${pulls}`]: pull,
    ...Object.fromEntries(["GET", "PUT", "PATCH"].map((method) => [`${method} ${pulls}/1`, pull])),
    [`PUT ${pulls}/1/merge`]: { merged: true, state: "merged" },
    [`POST ${pulls}/1/merge`]: () => new Response(),
  };

  test.each([
    ["404", reply(404)],
    ["500", reply(500)],
    ["another shape", () => ({})],
    ["nothing", () => new Promise(() => {})],
  ])("finds, opens and updates promptly where all but the core endpoints answer %s", async (_, otherwise) => {
    const { host } = mock(kind, core, otherwise);
    const expected = { ...draft, id: "1", state: "open" };
    expect(await outcome(host.findPullRequest(draft))).toMatchObject(expected);
    expect(await outcome(host.openPullRequest(draft))).toMatchObject(expected);
    expect(await outcome(host.updatePullRequest(expected, draft))).toMatchObject(expected);
    expect(elapsed()).toBeLessThan(60_000);
  });

  test("merges where the base's tip cannot be looked up", async () => {
    const merging = mock(kind, core).host.mergePullRequest({ ...draft, id: "1" }, { ...draft, baseCommit: "b1" });
    expect(await outcome(merging)).toMatchObject({ state: "merged" });
  });

  test.each([404, 500])("access is not denied because its probes answer %i", async (status) => {
    expect(await outcome(mock(kind, core, reply(status)).host.checkAccess(draft.repository))).toBeUndefined();
    expect(await outcome(mock(kind, {}, reply(status)).host.checkAccess(draft.repository))).toBeInstanceOf(Error);
  });

  test.each([
    ["is limited", reply(429)],
    ["fails", reply(502)],
    ["is not git's", reply(401)],
  ])("a probe that %s is neither waited for nor believed", async (_, otherwise) => {
    const { host } = mock(kind, { GET: {} }, otherwise);
    expect(await outcome(host.checkAccess(draft.repository))).toBeUndefined();
    expect(elapsed()).toBe(0);
  });

  test("git's own challenge is believed", async () => {
    const { host } = mock(kind, { GET: {}, [PUSH]: reply(401, { "www-authenticate": "Basic" }) });
    expect(await outcome(host.checkAccess(draft.repository))).toMatchObject({ code: "permission-denied" });
  });

  test.each([
    [403, "permission-denied"],
    [422, "host-failed"],
  ])("a create refused with %i keeps its reason", async (status, code) => {
    const { host } = mock(kind, { [`GET ${pulls}`]: [], [`POST ${pulls}`]: reply(status, {}, "The reason") });
    const message = expect.stringContaining("The reason");
    expect(await outcome(host.openPullRequest(draft))).toMatchObject({ code, message });
  });

  const all = Array.from({ length: 205 }, (_, i) => ({ name: `1.${i}` }));
  test.each([
    ["no header", 100, () => ({})],
    ["only X-Next-Page", 20, (page: number) => ({ "x-next-page": page < 11 ? String(page + 1) : "" })],
    ["only X-Total-Count", 20, () => ({ "x-total-count": "205" })],
  ])("lists every page of branches with %s", async (_, cap, headers) => {
    const { host } = mock(kind, {
      [`GET ${branches}`](query) {
        const [page, size] = [Number(query.get("page")), Math.min(cap, query.get("per_page") ?? query.get("limit"))];
        return Response.json(all.slice((page - 1) * size, page * size), { headers: headers(page) });
      },
    });
    expect(await outcome(host.listBranches(draft.repository))).toHaveLength(205);
  });

  test("a list ends where the page number is ignored", async () => {
    const headers = { link: '<?page=2>; rel="next"' };
    const { host } = mock(kind, { [`GET ${branches}`]: () => Response.json(all, { headers }) });
    expect(await outcome(host.listBranches(draft.repository))).toHaveLength(205);
  });
});

test.each(["github", "gitea"])("%s tells a fork by its name alone, and a deleted one too", async (kind) => {
  const { pull } = kinds[kind];
  const from = (repo) => ({ ...pull, number: 2, head: { ...pull.head, repo } });
  const { host } = mock(kind, { "GET /pulls": [from({ full_name: "other/widgets" }), from(null), pull] });
  expect(await outcome(host.findPullRequest(draft))).toMatchObject({ id: "1" });
});

describe("among many pull requests on Gitea", () => {
  const { pull } = kinds.gitea;
  const others = Array.from({ length: 500 }, (_, i) => ({ ...pull, number: i + 2, head: { ...pull.head, ref: "x" } }));
  const pages = (list: object[]) => (query) => list.slice((query.get("page") - 1) * 50, query.get("page") * 50);

  test("an old one is found where there is no lookup by base and head", async () => {
    const { host } = mock("gitea", { "GET /pulls": pages([...others, pull]) });
    expect(await outcome(host.findPullRequest(draft))).toMatchObject({ id: "1" });
  });

  test("a missing one costs one page where there is", async () => {
    const { host, sent } = mock("gitea", { "GET /pulls": pages(others), "GET /pulls/main/x": others[0] });
    expect(await outcome(host.findPullRequest(draft))).toBeUndefined();
    expect(sent.filter((route) => route === "GET /pulls")).toHaveLength(1);
  });
});
