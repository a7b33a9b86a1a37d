import { expect, test } from "vitest";
import { stringify } from "yaml";
import { gitlabStandIn } from "../hosts/stand-ins/gitlab.ts";
import { tempDir } from "../support/repository.ts";
import { everyline } from "./support.ts";

test("GitLab's pipeline backports a merge, and takes any merge into a line for a move of that line too", async () => {
  const { site } = await gitlabStandIn();
  const { origin, repository } = site;
  const repositories = [
    { id: repository, defaultBranch: "main", maintainedBranches: ["1.x"], checks: { verify: "true unsaid" } },
  ];
  origin.commit("1.x", { VERSION: "1" }, { from: "main" });
  origin.commit("main", { "everyline.yaml": stringify({ host: "gitlab", sandbox: false, repositories }) });
  const [HOME, CI_PROJECT_DIR] = [tempDir(), tempDir()];
  async function afterMerging(pull) {
    const variables = {
      CI_SERVER_URL: site.url,
      CI_PROJECT_PATH: repository,
      CI_PROJECT_DIR,
      CI_PIPELINE_SOURCE: "push",
      CI_COMMIT_BRANCH: pull.base,
      CI_COMMIT_BEFORE_SHA: origin.tip(pull.base),
      CI_COMMIT_SHA: site.merge(pull, true),
    };
    const env = { HOME, EVERYLINE_TOKEN: site.token, ...variables };
    const { exitCode, stdout, stderr } = await everyline(CI_PROJECT_DIR, env, "backport", "--json");
    expect(exitCode, stderr).toBe(0);
    expect(stderr, "progress in a job's log names no command").not.toContain("unsaid");
    return JSON.parse(stdout).flatMap(({ targets }) => targets.map(({ action, status }) => action ?? status));
  }
  const proposed = (head: string, base: string, labels: string[]) => {
    origin.commit(head, { [head]: "" }, { from: base });
    return site.add({ head, base, labels });
  };

  const original = proposed("topic", "main", ["backport 1.x"]);
  expect(await afterMerging(original)).toEqual(["created"]);
  expect(await afterMerging(proposed("other", "1.x", ["docs"]))).toEqual(["none"]);
  expect(await afterMerging(site.pulls[1])).toEqual(["merged"]);
  expect(original.notes.map(({ body }) => body)).toEqual([expect.stringMatching(/`1.x`.*merged$/)]);
});
