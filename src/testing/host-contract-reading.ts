import type { GitHost, PullRequest, PullRequestFilter } from "../ports/git-host.ts";
import { ensure, ensureFields } from "./contract.ts";
import type { Checks } from "./host-scene.ts";

const getting: Checks = {
  async "reads one by its id or its URL, and no other"({ host, draft }) {
    const { repository, id, url } = await host.openPullRequest(draft);
    for (const which of [{ repository, id }, { url }]) {
      const expected = { ...draft, id, url, state: "open" as const, fork: undefined, mergeCommit: undefined };
      ensureFields(await host.getPullRequest?.(which), expected, "the pull request");
    }
    ensure(!(await host.getPullRequest?.({ repository, id: "999999" })), "nothing for an id that is not in use");
    const elsewhere = `https://elsewhere.invalid${new URL(url).pathname}`;
    ensure(!(await host.getPullRequest?.({ url: elsewhere })), "nothing for another site's URL");
  },

  async "never calls a conflict clean, or the reverse"({ host, draft, branches, eventually }) {
    const opened = await host.openPullRequest({
      ...draft,
      headCommit: await branches.advance(draft.head, "clash", "ours\n"),
    });
    const avoids = (wrong: boolean) =>
      eventually(async () =>
        ensure((await host.getPullRequest?.(opened))?.conflicts !== wrong, `conflicts not to be ${wrong}`),
      );
    await avoids(true);
    await branches.advance(draft.base, "clash", "theirs\n");
    await avoids(false);
  },
};

const commits: Checks = {
  async "gives its own commits, parents first"({ host, draft, branches, eventually }) {
    const headCommit = await branches.advance(draft.head);
    await branches.advance(draft.base);
    const opened = await host.openPullRequest({ ...draft, headCommit });
    const expected = [draft.headCommit, headCommit].map((id) => ({ id, message: "Add a file", merge: false }));
    await eventually(async () => {
      const listed = (await host.listCommits?.(opened))?.map(({ id, message, merge }) => ({ id, message, merge }));
      ensureFields({ commits: listed }, { commits: expected }, "the list, parents first,");
    });
  },
};

const landing: Checks = {
  async "shows what a squash put on the base"({ host, draft, branches, merge }) {
    const { repository, base, headCommit } = draft;
    const opened = await host.openPullRequest(draft);
    await merge(opened, { headCommit, method: "squash" });
    const mergeCommit = (await branches.tips()).get(base);
    await branches.delete(draft.head);
    const expected = { state: "merged" as const, mergeCommit, conflicts: undefined };
    ensureFields(await host.getPullRequest?.(opened), expected, "the merged pull request");
    const listed = await host.listPullRequests?.({ repository, base, state: "merged", since: mergeCommit });
    if (listed) ensureFields(listed[0], { id: opened.id, ...expected }, "the listed pull request");
    const own = await host.listCommits?.(opened);
    if (own) ensureFields(own.at(-1), { id: headCommit }, "its last commit");
  },
};

const listing: Checks = {
  async "filters by head, base and state, oldest first"({ host, draft, branches }) {
    const { repository, head, base } = draft;
    const first = await host.openPullRequest(draft);
    const second = await host.openPullRequest({ ...draft, base: await branches.create("base-2") });
    const third = await host.openPullRequest({
      ...draft,
      head: `${head}-2`,
      headCommit: await branches.advance(`${head}-2`),
    });
    const lists = async (filter: Partial<PullRequestFilter>, expected: PullRequest[]) => {
      const ids = (await host.listPullRequests?.({ repository, ...filter }))?.map(({ id }) => id).join();
      const wanted = expected.map(({ id }) => id).join();
      ensure(ids === wanted, `${JSON.stringify(filter)} to list [${wanted}], but got [${ids}]`);
    };
    await lists({ head }, [first, second]);
    await lists({ base, state: "open" }, [first, third]);
    await lists({ base, state: "merged" }, []);
  },
};

const forking: Checks = {
  async "keeps a fork's branch apart from the repository's own"({
    host,
    draft,
    branches,
    finds,
    eventually,
    fork = "",
  }) {
    const { repository, head } = draft;
    await host.checkAccess?.(repository, { fork });
    const headCommit = await branches.advance(branches.name("forked"));
    await branches.pushTo(fork, head, headCommit);
    const forked = await host.openPullRequest({ ...draft, fork, headCommit });
    ensure(!(await host.findPullRequest(draft)), "no pull request from the repository's own branch");
    const own = await host.openPullRequest(draft);
    await finds({ id: own.id, fork: undefined, headCommit: draft.headCommit });
    const expected = { id: forked.id, fork, headCommit };
    await eventually(async () => ensureFields(await host.findPullRequest({ ...draft, fork }), expected, "the fork's"));
    if (host.getPullRequest) ensureFields(await host.getPullRequest(forked), expected, "the fork's");
    const listed = await host.listPullRequests?.({ repository, head, fork });
    if (listed) ensure(listed.length === 1 && listed[0]?.id === forked.id, "only the fork's to be listed");
  },
};

/** The checks of the optional members that find and read pull requests. */
export function readingChecks(host: GitHost, fork?: string): Checks {
  return {
    ...(host.getPullRequest && getting),
    ...(host.listCommits && commits),
    ...(host.getPullRequest && host.mergePullRequest && landing),
    ...(host.listPullRequests && listing),
    ...(host.forks && fork && forking),
  };
}
