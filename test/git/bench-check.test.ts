import { expect, test } from "vitest";
import { checkCommits, checkFolders } from "../../bench/check.ts";
import { tempRepository } from "../support/repository.ts";

const fix = "// fix\n";

test("the benchmark accepts only one commit per line, on its tip, that changes only the one file", () => {
  const repository = tempRepository({ main: { a: "a\n", b: "b\n" } });
  const tip = repository.tip("main");
  const line = { branch: "main", tip, file: "a", files: 2 };
  const onTip = (files) => {
    repository.git("update-ref", "refs/heads/main", tip);
    return repository.commit("main", files);
  };
  const check =
    (pushed: string[], lines = [line]) =>
    () =>
      checkCommits({ path: repository.path, lines }, pushed, fix);
  const honest = onTip({ a: `a\n${fix}` });
  const parentless = repository.git("commit-tree", "-m", "Fix", `${honest}^{tree}`);

  expect(check([honest])).not.toThrow();
  for (const commit of [parentless, onTip({ a: `a\n${fix}`, b: "more" }), onTip({ a: "no fix" })]) {
    expect(check([commit])).toThrow("no commit on the tip of main");
  }
  expect(check([honest], [line, { ...line, branch: "twin" }])).toThrow("no commit on the tip of twin");
  expect(check([honest, parentless])).toThrow("also pushed");
});

test("the benchmark accepts only whole checkouts", () => {
  const origin = { path: "", lines: [{ branch: "main", tip: "", file: "a", files: 2 }] };
  expect(() => checkFolders(origin, { main: 2 })).not.toThrow();
  expect(() => checkFolders(origin, { main: 1 })).toThrow("1 of main's 2 files");
  expect(() => checkFolders(origin, {})).toThrow("0 of main's 2 files");
});
