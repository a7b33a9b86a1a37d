import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { createTask, executePlan, planRun } from "everyline";
import { localHost, localShell, nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { prepareCase } from "../../examples/demo/cases.ts";
import { git, tempDir } from "../support/repository.ts";

async function demo(args: string[] = [], env = {}) {
  const { stdout, stderr, exitCode } = await execa("npm", ["run", "-s", "demo", "--", ...args], { env, reject: false });
  const pulls = /less (\S+)\/\*\/\*\/1\.diff/.exec(stdout)?.[1];
  if (pulls) onTestFinished(() => rmSync(dirname(pulls), { recursive: true, force: true }));
  const rows = [...stdout.matchAll(/^(release\/\S+) +(\w+) +(\S+)/gm)].map((row) => row.slice(1).join(" "));
  return { stdout, stderr, exitCode, pulls, rows };
}

test("the demo opens nine proven pull requests for qs, repairs one on the way, and leaves one line alone", async () => {
  const { stdout, stderr, exitCode, pulls, rows } = await demo();
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  expect(rows).toEqual([
    ...[2, 3, 4, 5, 6, 7, 8, 9, 10].map((minor) => `release/6.${minor}.x opened proven`),
    "release/6.11.x unchanged proven",
  ]);
  expect(stdout.match(/\((?:picked|adapted)\)/g)).toEqual([
    ...Array(3).fill("(adapted)"),
    ...Array(6).fill("(picked)"),
  ]);
  expect(stdout).toContain("replays the maintainers' fixes");
  expect(stdout).toMatch(/6\.2\.x +red +verify.*repairs release\/6\.2\.x.*6\.2\.x +green/s);

  const diffs = readdirSync(pulls, { recursive: true }).filter((file) => file.endsWith(".diff"));
  expect(diffs).toHaveLength(9);
  const body = readFileSync(join(pulls, diffs[0].replace(/diff$/, "md")), "utf8");
  expect(body).toMatch(/cart inherits discount.*segment is ignored/s);
  for (const diff of diffs.map((file) => readFileSync(join(pulls, file), "utf8"))) {
    expect(diff.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/lib/parse.js"]);
    expect(diff).toMatch(/^\+.*__proto__/m);
  }
});

test("the demo takes another case, and can be run twice", async () => {
  const runs = [await demo(["--case", "js-yaml"]), await demo(["--case", "js-yaml"])];
  for (const { rows, stdout } of runs) {
    expect(rows).toEqual(["release/3.x opened proven", "release/4.x opened proven"]);
    expect(stdout).toMatch(/3\.x +red.*3\.x +green/s);
  }
});

test("the demo starts the agent that it is given, with the named variables and no others", async () => {
  // It is sandboxed, so it tells of its variables in its last words.
  const agent = `node -e console.error("has:"+Object.keys(process.env).filter(name=>/NAMED/.test(name)))`;
  const args = ["--case", "js-yaml", "--agent", agent, "--env", "NAMED"];
  const { stdout, exitCode, rows } = await demo(args, { NAMED: "1", UNNAMED: "1" });
  expect(stdout).toMatch(/has:NAMED$/m);
  expect(stdout).not.toContain("replays");
  expect({ exitCode, rows }).toEqual({ exitCode: 1, rows: ["release/3.x failed -", "release/4.x opened proven"] });
  rmSync(/kept in (\S+)\/work\/[^/]+-[0-9a-f]{10}\//.exec(stdout)[1], { recursive: true, force: true });
});

test.each([
  [["--case", "left-pad"], "qs, ws, js-yaml"],
  [["--agent", "gemini --acp", "--env", "EVERYLINE_UNSET"], "Not set in the environment: EVERYLINE_UNSET"],
])("the demo refuses %j", async (args, message) => {
  expect(await demo(args)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
});

test("on ws, each line gets its own fix, and a line that the agent skips is still affected", async () => {
  const dir = tempDir();
  // Two at once, which on an empty cache race to fill it.
  const [bug] = await Promise.all([prepareCase("ws", dir), prepareCase("ws", tempDir())]);
  const plan = planRun(createTask(bug.task, [bug.settings]), [bug.settings]);
  const run = async (skipped?: string) => {
    const { targets } = await executePlan(plan, {
      host: localHost({ dir: join(dir, "pulls"), remotes: { [bug.settings.id]: bug.origin } }),
      agent: scriptedAgent({
        implement: ({ checkouts }) =>
          bug.implement({ checkouts: checkouts.filter(({ branch }) => branch !== skipped) }),
      }),
      git: nativeGit({ dir: join(dir, "work") }),
      shell: localShell({ sandbox: false, env: bug.env }),
    });
    return targets.map(({ status, proven, error }) => error?.code ?? `${status} ${proven ? "proven" : "unproven"}`);
  };

  const opened = "opened proven";
  expect(await run("release/6.x")).toEqual(["unchanged proven", opened, "still-affected", opened, opened]);
  expect(await run()).toEqual(["unchanged proven", opened, opened, opened, opened]);
  for (const [i, { branch, fix }] of bug.lines.entries()) {
    if (!fix) continue;
    expect(git(bug.origin, "diff", "--name-only", branch, plan.targets[i].workBranch).split("\n")).toEqual(fix.files);
  }
});
