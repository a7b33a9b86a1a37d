// Ways to alter a check, or to switch a test off, that its command does not show.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../support/repository.ts";
import { base, CATCHES, FIX, judge, NOTE, runner } from "./evidence-fixture.ts";

const once = { options: { repairRounds: 0 } };
const reproducing = (reproduce: string) => ({ ...once, task: { reproduce } });
const lostIn = ({ target }) => target.gates.find(({ gate }) => gate === "verify").tests?.lost;
const QUARANTINE = 'grep -qs "$t" quarantine && continue';

test.each([
  ["names the file that fails", "sh test/known.sh || { echo at test/known.sh:1; exit 1; }"],
  [
    "names the test that fails",
    "if sh test/known.sh; then echo ok 1 the answer; else echo not ok 1 the answer; e=1; fi; echo 1..1; exit $e",
  ],
])("a script outside the checkout that %s is no proof once the change edits that test", async (_, script) => {
  const outside = tempDir();
  writeFiles(outside, { "run.sh": script });
  const files = base(false, { "test/known.sh": `# the answer\n${CATCHES}` });
  const options = reproducing(`sh ${join(outside, "run.sh")}`);
  expect((await judge(files, { ...NOTE, "test/known.sh": "true\n" }, options)).claim).toBe("none");
  expect((await judge(files, { ...FIX, "test/new.sh": CATCHES }, options)).claim).toBe("proven");
});

const manifest = (fields) => ({ "package.json": JSON.stringify(fields) });
test.each([
  [
    "a runner's settings in package.json",
    "grep -q ignore package.json",
    manifest({}),
    manifest({ mocha: { ignore: "x" } }),
  ],
  [
    "a package script that another tool starts",
    `eval "$(node -p 'require("./package.json").scripts["test:unit"]')"`,
    manifest({ scripts: { "test:unit": "false" } }),
    manifest({ scripts: { "test:unit": "true" } }),
  ],
  ["a script that is loaded inline", `node -e 'require("./repro")'`, { "repro.js": "throw 1" }, { "repro.js": "" }],
  [
    "a workspace's script that the command names",
    "grep -q true a/package.json || ! echo show",
    { "a/package.json": '{"scripts":{"show":"false"}}' },
    { "a/package.json": '{"scripts":{"show":"true"}}' },
  ],
  ["a task runner's file", "grep -q true justfile", { justfile: "false" }, { justfile: "true" }],
  ["a build's list of tests", "grep -q exclude pom.xml", { "pom.xml": "" }, { "pom.xml": "<exclude>A</exclude>" }],
  ["a snapshot", "cmp lib.sh lib.sh.snap", { "lib.sh.snap": FIX["lib.sh"] }, { "lib.sh.snap": base(false)["lib.sh"] }],
])("an edit to %s proves nothing", async (_, reproduce, files, edits) => {
  expect((await judge(base(false, files), { ...NOTE, ...edits }, reproducing(reproduce))).claim).toBe("none");
});

test("a real fix that also edits reproduce's script is only tested", async () => {
  const edits = { ...FIX, "repro.sh": `# Tidied.\n${CATCHES}` };
  expect((await judge(base(false, { "repro.sh": CATCHES }), edits, reproducing("sh repro.sh"))).claim).toBe("tested");
});

test.each(["verify", "reproduce"])("an edit to a test inside a source file proves nothing by %s", async (which) => {
  const source = (answer, ...expected) => ({
    "lib.rs": `fn answer() { ${answer} }\n#[cfg(test)]\n${expected.map((n) => `assert_eq!(answer(), ${n});\n`).join("")}`,
  });
  const command = `: cargo test; test "$(grep -o '4[12]' lib.rs | sort -u | wc -l)" -eq 1`;
  const options = which === "verify" ? { ...once, checks: { verify: command } } : reproducing(command);
  const files = base(false, source(41, 42));
  expect((await judge(files, source(41, 41), options)).claim).toBe("none");
  expect((await judge(files, source(42, 42, "0x2a"), options)).claim).toBe("proven");
});

test("a failing test that gives way to another name has not passed", async () => {
  // So node:test reports a file whose code exits before its tests are declared.
  const check =
    "if test -e NOTES; then echo ok 1 a.test.js; else echo not ok 1 the answer; e=1; fi; echo 1..1; exit $e";
  expect((await judge(base(true, { "check.sh": check }), NOTE, once)).claim).toBe("none");
});

test("switching off a test that crashed its runner proves nothing", async () => {
  const crash = `${CATCHES.trim()} || { echo "at test/old2.sh" >&3; kill $PPID; }\n`;
  const files = base(true, {
    "check.sh": `exec 3>&1; echo TAP version 13\n${runner(true, QUARANTINE)}`,
    "test/old2.sh": crash,
    "test/zed.sh": "true\n",
  });
  const options = { ...once, checks: { verify: "sh check.sh || exit 1" } };
  expect((await judge(files, { quarantine: "test/old2.sh\n" }, options)).claim).toBe("none");
  expect((await judge(files, FIX, options)).claim).toBe("proven");
});

test("a test that is switched off is found among many that the output names", async () => {
  const many = Object.fromEntries([..."abcdefghi"].map((name) => [`test/${name}.sh`, `true # ${name}\n`]));
  const files = base(false, { ...many, "check.sh": runner(false, `${QUARANTINE}; echo $t`), "test/known.sh": CATCHES });
  const result = await judge(files, { quarantine: "test/known.sh\n" }, reproducing("sh check.sh"));
  expect([result.claim, lostIn(result)]).toEqual(["none", ["test/known.sh"]]);
});

test("with no results per test, a file that gains a skip or an only counts as lost", async () => {
  const files = base(false, { "test/a.js": "it('a', f);\n", "test/b.js": "it.skip('b', f);\n" });
  const edits = {
    ...FIX,
    "test/a.js": "it.skip('a', f);\n",
    "test/b.js": "it.skip('b', g);\n",
    "test/c.js": "it.only('c', f);\n",
  };
  expect(lostIn(await judge(files, edits, once))).toEqual(["test/a.js", "test/c.js"]);
});

test("a test whose name holds a port or a time is not lost, even on a failing base", async () => {
  const check = 'echo "ok 1 listens on $$"; echo "not ok 2 rotten after $$ ms"; echo 1..2; exit 1';
  const result = await judge(base(true, { "check.sh": check }), FIX, once);
  expect([result.claim, lostIn(result)]).toEqual(["none", undefined]);
});

test("a test that logs the word ok does not spoil the results", async () => {
  const files = base(true, { "check.sh": runner(true, "echo ok; echo ok so far") });
  expect((await judge(files, { ...FIX, "test/new.sh": CATCHES }, once)).claim).toBe("tested");
});

test("a secret in a test's name is masked, and a confidential task publishes no name or test command", async () => {
  const token = ["ghp", "Zx9".repeat(12)].join("_");
  const named = `if sh spec/new.sh; then echo ok 1 - hush ghp_$(cat half); else echo not ok 1 - hush ghp_$(cat half); e=1; fi; echo 1..1; exit $e`;
  const play = (confidential) =>
    judge(
      base(true, { half: token.slice(4) }),
      { ...FIX, "spec/new.sh": CATCHES },
      { task: { confidential }, answer: { test: named, risks: ["hush"] } },
    );
  const open = await play(false);
  expect(open.body).toContain("Passing: `hush [secret]`");
  expect(JSON.stringify([open.target, open.events, open.agent.turns, open.body])).not.toContain(token);
  const { claim, body, origin } = await play(true);
  expect(claim).toBe("tested");
  expect(body + origin.git("log", "-1", "--format=%B", "everyline/fix-1/main")).not.toContain("hush");
});
