import { github } from "everyline/github";
import { expect, test, vi } from "vitest";
import { draft, outcome, reply, useFakeClock } from "./mock.ts";

useFakeClock();

type Answer = (init: RequestInit) => Response | Promise<Response>;
const ok = () => Response.json([{ name: "main" }]);

/** A host that gives these answers in turn, and the last one ever after. */
function scripted(...answers: Answer[]) {
  const start = Date.now();
  const sent: { url: string; at: number; method?: string; authorization: string | null }[] = [];
  let tokens = 0;
  const host = github({
    baseUrl: "https://git.test",
    token: () => `secret-${++tokens}`,
    async fetch(url, init) {
      const authorization = new Headers(init.headers).get("authorization");
      sent.push({ url, at: Date.now() - start, method: init.method, authorization });
      return (answers[sent.length - 1] ?? answers.at(-1))(init);
    },
  });
  return { host, sent, list: (signal?: AbortSignal) => outcome(host.listBranches("acme/widgets", { signal })) };
}

const date = "Wed, 01 Jan 2020 00:00:00 GMT";
const spent = (seconds: number) => ({
  date,
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset": String(Date.parse(date) / 1000 + seconds),
});

test.each([
  ["Retry-After in seconds", reply(429, { "retry-after": "7" }), 7000],
  ["Retry-After as a date", reply(503, { date, "retry-after": "Wed, 01 Jan 2020 00:00:09 GMT" }), 9000],
  ["Retry-After on a 403", reply(403, { "retry-after": "3" }), 3000],
  ["the reset time, by the host's clock", reply(403, spent(40)), 40_000],
  ["a minute, where a limit names no time", reply(403, {}, "You have exceeded a secondary rate limit."), 60_000],
])("waits for %s, and then uses a fresh token", async (_, limited, wait) => {
  const { list, sent } = scripted(limited, ok);
  expect(await list()).toEqual(["main"]);
  expect(sent[1]).toMatchObject({ at: wait, authorization: "Bearer secret-2" });
});

test("a long wait is left to the caller, at once", async () => {
  const { list, sent } = scripted(reply(403, spent(1800)));
  const message = expect.stringContaining("1800 s");
  expect(await list()).toMatchObject({ code: "rate-limited", retryable: true, message });
  expect(sent).toHaveLength(1);
});

test.each([
  ["a limit that never lifts", reply(429), "rate-limited", 4],
  ["a limit that always asks for no wait", reply(429, { "retry-after": "0" }), "rate-limited", 6],
  ["a failing server", reply(502), "host-failed", 4],
  ["a dead network", () => Promise.reject(new TypeError("fetch failed")), "remote-unreachable", 4],
  ["a reply whose body stalls", () => new Response(new ReadableStream()), "remote-unreachable", 4],
])("gives up on %s, as retryable", async (_, answer, code, requests) => {
  const { list, sent } = scripted(answer);
  expect(await list()).toMatchObject({ code, retryable: true });
  expect(sent).toHaveLength(requests);
});

test.each([
  [reply(401, {}, "Bad credentials"), "bad-credentials", "expired"],
  [reply(403, { "x-accepted-github-permissions": "contents=read" }), "permission-denied", "needs contents=read"],
  [reply(404), "repository-not-found", "acme/widgets"],
  [reply(400, {}, "No good: secret-1\u001b[2J"), "host-failed", "(400: No good: [secret])"],
  [() => new Response("<html>Sign in</html>"), "host-failed", "Check baseUrl"],
  [() => Response.json([{ other: "shape" }]), "host-failed", "Check baseUrl"],
])("a final answer is not asked again, and names its cause (%#)", async (answer, code, words) => {
  const { list, sent } = scripted(answer);
  expect(await list()).toMatchObject({ code, retryable: false, message: expect.stringContaining(words) });
  expect(sent).toHaveLength(1);
});

test("a wait can be cancelled, and leaves no timer", async () => {
  const { list, sent } = scripted(reply(429));
  const stop = new AbortController();
  setTimeout(() => stop.abort(), 1000);
  expect(await list(stop.signal)).toMatchObject({ code: "cancelled" });
  expect([sent.length, vi.getTimerCount()]).toEqual([1, 0]);
});

test.each(["https://elsewhere.test/", "http://git.test/", "https://git.test:8443/", "//sub.git.test/"])(
  "a redirect to %s is not followed",
  async (location) => {
    const answer = vi.fn(reply(307, { location }));
    const { list, sent } = scripted(answer);
    expect(await list()).toMatchObject({ code: "host-failed", message: expect.stringContaining("token is not sent") });
    expect(sent).toHaveLength(1);
    expect(answer).toHaveBeenCalledWith(expect.objectContaining({ redirect: "manual" }));
  },
);

test("a circle of redirects ends", async () => {
  expect(await scripted(reply(302, { location: "/again" })).list()).toMatchObject({ code: "host-failed" });
});

test("a create is not sent again while nobody can tell whether it went through", async () => {
  const { host, sent } = scripted(reply(502));
  expect(await outcome(host.openPullRequest(draft))).toMatchObject({ code: "host-failed", retryable: true });
  expect(sent.filter(({ method }) => method === "POST")).toHaveLength(1);
});

test("many writes to GitHub go a second apart", async () => {
  const { host, sent } = scripted(reply(400));
  await outcome(
    Promise.allSettled(Array.from({ length: 23 }, () => host.updatePullRequest({ ...draft, id: "1" }, draft))),
  );
  expect(sent.map(({ at }) => at)).toEqual([...Array(20).fill(0), 1000, 2000, 3000]);
});

test("access is not denied merely because git cannot be reached from here", async () => {
  const repository = () => Response.json({ archived: false, owner: { login: "acme" } });
  const { host, sent } = scripted(repository, () => Promise.reject(new TypeError("Failed to fetch")));
  expect(await outcome(host.checkAccess("acme/widgets"))).toBeUndefined();
  expect(sent[1].url).toBe("https://git.test/acme/widgets.git/info/refs?service=git-receive-pack");
});

test("an app's new token is tried again, unchanged, until GitHub knows it", async () => {
  let made = 0;
  const withDelay = (delay: number) => {
    const firstSeen = new Map<string, number>();
    const fetch = async (_, { headers }) => {
      if (!firstSeen.has(headers.authorization)) firstSeen.set(headers.authorization, Date.now());
      return Date.now() - firstSeen.get(headers.authorization) < delay ? reply(401)() : ok();
    };
    return outcome(github({ token: () => `ghs_${++made}`, baseUrl: "https://git.test", fetch }).listBranches("a/b"));
  };
  expect(await withDelay(5000)).toEqual(["main"]);
  expect(await withDelay(Number.POSITIVE_INFINITY)).toMatchObject({ code: "bad-credentials", retryable: false });
});

test.each([
  "DEPTH_ZERO_SELF_SIGNED_CERT",
  "CERT_HAS_EXPIRED",
  "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
  "ERR_TLS_CERT_ALTNAME_INVALID",
])("a bad certificate (%s) is final, and the error says what to do", async (code) => {
  const cause = Object.assign(new Error("bad certificate"), { code });
  const { list, sent } = scripted(() => Promise.reject(new TypeError("fetch failed", { cause })));
  const message = expect.stringContaining("NODE_EXTRA_CA_CERTS");
  expect(await list()).toMatchObject({ code: "remote-unreachable", retryable: false, message });
  expect(sent).toHaveLength(1);
});
