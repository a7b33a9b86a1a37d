import fs from "node:fs";
import { memoryBoard, runCrew } from "everyline/crew";
import { gitea } from "everyline/gitea";
import { isomorphicGit } from "everyline/isomorphic";
import { localShell } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import http from "isomorphic-git/http/node";
import { expect, onTestFinished, test } from "vitest";
import { BASE, feature, VERIFY } from "../crew/project.ts";
import { startGitea } from "../support/gitea.ts";
import { tempDir, tempRepository, writeFiles } from "../support/repository.ts";

test("a crew merges side-by-side cards through a real Gitea, on the pure TypeScript engine", async () => {
  const server = await startGitea();
  onTestFinished(() => server.stop());
  const repository = await server.createRepository("crew", tempRepository({ main: BASE }).path);
  const host = gitea({ token: server.token, baseUrl: server.url });
  const board = memoryBoard();
  let bothStarted: () => void;
  const both = new Promise<void>((resolve) => {
    bothStarted = resolve;
  });
  let started = 0;
  const agent = scriptedAgent({
    async implement({ prompt, checkouts: [{ path }] }) {
      // Both start from one base, so the second to be merged has to be brought up to the first.
      if (++started === 2) bothStarted();
      await both;
      writeFiles(path, feature(/Add <(\w)>/.exec(prompt)[1]));
    },
  });

  const report = await runCrew({
    board,
    host,
    agent,
    git: isomorphicGit({ fs, http, dir: tempDir() }),
    shell: localShell({ sandbox: false }),
    repositories: [{ id: repository, defaultBranch: "main", checks: { verify: VERIFY } }],
    cards: ["a", "b"].map((id) => ({ id, title: id, spec: `Add <${id}>.`, repository })),
    delivery: "merge",
    stagger: 0,
    retryDelay: 2000,
  });

  expect(report).toMatchObject({ cards: [{ state: "merged" }, { state: "merged" }], setbacks: [], incidents: [] });
  expect(await host.listBranches(repository)).toEqual(["main"]);
  const log = await board.read();
  expect(log.map(({ type }) => type)).toContain("staged");
  expect(JSON.stringify(log)).not.toContain(server.token);
});
