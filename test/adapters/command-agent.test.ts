import { chmodSync } from "node:fs";
import { join, relative } from "node:path";
import { acpAgent, commandAgent, localShell } from "everyline/node";
import { agentContract } from "everyline/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { withHistory } from "../../src/adapters/agents/history.ts";
import { tempDir, writeFiles } from "../support/repository.ts";
import { agentWorkspace, eachCheck, isAlive, OBEDIENT, writtenPid } from "./support.ts";

const script = (text: string, env = {}) => commandAgent({ sandbox: false, command: "sh", args: ["-c", text], env });
const turn = { kind: "implement", prompt: "Fix it." } as const;

test.each(eachCheck((dir) => agentContract({ agent: script(OBEDIENT), shell: localShell({ sandbox: false }), dir })))(
  "commandAgent %s",
  (_, check) => check(),
);

test("a prompt that is too long for an argument arrives whole, also through /dev/stdin", async () => {
  const prompt = "$(ünïcödé) 'x'\n".repeat(20_000);
  const session = await script("cat /dev/stdin").start(agentWorkspace().workspace);
  expect((await session.turn({ ...turn, prompt })).text).toBe(prompt);
});

test("the program gets none of the host's variables, and its key is masked in the reply and the activity", async () => {
  vi.stubEnv("GITHUB_TOKEN", "of-the-host");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { workspace, activity } = agentWorkspace();
  const session = await script('echo "[$GITHUB_TOKEN] $API_KEY"', { API_KEY: "sesame" }).start(workspace);
  expect(await session.turn(turn)).toEqual({ text: "[] [secret]\n" });
  expect(activity).toEqual([{ type: "message", text: "[] [secret]\n" }]);
});

test("a failing program fails the turn with its last words, masked", async () => {
  const agent = script('echo "Out of credit"; echo "bad key $API_KEY" >&2; exit 3', { API_KEY: "sesame" });
  await expect((await agent.start(agentWorkspace().workspace)).turn(turn)).rejects.toMatchObject({
    code: "agent-failed",
    message: "sh exited with 3.\nOut of credit\nbad key [secret]",
  });
});

test("closing the session ends a turn that is still running", async () => {
  const { workspace } = agentWorkspace();
  const session = await script("echo $$ > pid; sleep 600").start(workspace);
  const running = expect(session.turn(turn)).rejects.toThrow();
  const pid = await writtenPid(workspace.cwd);
  await session.close();
  expect(isAlive(pid)).toBe(false);
  await running;
});

test.each([commandAgent, acpAgent])("%o names a missing program, in check and in start", async (driver) => {
  const agent = driver({ command: "everyline-no-such-agent" });
  const missing = { code: "agent-missing", message: expect.stringContaining("everyline-no-such-agent") };
  await expect(agent.check()).rejects.toMatchObject(missing);
  await expect(agent.start(agentWorkspace().workspace)).rejects.toMatchObject(missing);
  await expect(driver({ command: "sh -c true" }).check()).rejects.toThrow("Put its arguments in `args`");
  expect(() => driver({ command: "sh", args: "-c true" })).toThrow(/args: must be a list/);
});

test("finds the program on the PATH that it is given, or by a path from the host's folder", async () => {
  const bin = tempDir();
  writeFiles(bin, { agent: '#!/bin/sh\necho "$@"' });
  chmodSync(join(bin, "agent"), 0o755);
  const { workspace } = agentWorkspace();
  writeFiles(workspace.cwd, { "a/b/c/d/e/file": "" });
  const cwd = join(workspace.cwd, "a/b/c/d/e");
  for (const options of [{ command: "agent", env: { PATH: bin } }, { command: relative(".", join(bin, "agent")) }]) {
    const session = await commandAgent({ sandbox: false, ...options, args: ({ cwd }) => [cwd] }).start({
      ...workspace,
      cwd,
    });
    expect(await session.turn(turn)).toEqual({ text: `${cwd}\n` });
  }
});

test("later prompts carry the whole task and the latest turns, and stop growing", () => {
  const task = `The task ${"x".repeat(100_000)} ends here.`;
  const history = (turns: number) =>
    Array.from({ length: turns }, (_, i) => ({ prompt: i ? "y".repeat(50_000) : task, reply: `reply ${i}` }));
  const prompt = withHistory(history(9), "Now repair it.");
  expect(prompt).toContain(task);
  expect(prompt).toContain("reply 8");
  expect(prompt.endsWith("Now repair it.")).toBe(true);
  expect(prompt).toHaveLength(withHistory(history(5), "Now repair it.").length);
});
