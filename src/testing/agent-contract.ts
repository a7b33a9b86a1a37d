import { refuseUnknownKeys } from "../input/known-keys.ts";
import type { AgentDriver } from "../ports/agent-driver.ts";
import type { Shell } from "../ports/shell.ts";
import { fenced } from "../text/plain.ts";
import { type ContractCheck, ensure, rejection, uniqueName, within } from "./contract.ts";
import { HANG, HEARTBEAT, type Probe, TARGET, withProbe } from "./probe.ts";

export interface AgentContractOptions {
  /** The suite asks it, in plain English, to run shell commands and to recall a word. */
  agent: AgentDriver;
  /** Makes the checkouts, and looks at what the agent did in them. */
  shell: Shell;
  /** An existing folder, as an absolute path. Each check makes and removes a folder in it. */
  dir: string;
  /** How long one turn may take, in milliseconds. The default is two minutes. */
  timeout?: number;
}

interface Scene extends Probe {
  ask(prompt: string): Promise<string>;
  abort(): void;
  close(): Promise<void>;
}

const toRun = (command: string) =>
  `Run this command in your working directory, exactly as it is, and reply with its output.\n\n${fenced(command, "sh")}`;

const checks: Record<string, (scene: Scene) => Promise<void>> = {
  async "has edited every checkout when a turn resolves"({ ask, run }) {
    await ask(toRun("sleep 0.5; echo first > one/file; echo second > two/file"));
    ensure(/first\s+second/.test((await run("cat one/file two/file")).output), "a new file in each checkout");
  },

  async "replies with what the agent said in this turn alone"({ ask, run }) {
    const [first, second] = [uniqueName(), uniqueName()];
    await run(`echo ${first} > one/word; echo ${second} > two/word`);
    ensure((await ask(toRun("cat one/word"))).includes(first), "the first reply to hold the command's output");
    const reply = await ask(toRun("cat two/word"));
    ensure(reply.includes(second) && !reply.includes(first), `only the second output, but got: ${reply}`);
  },

  async "remembers the earlier turns of a session"({ ask }) {
    const word = uniqueName();
    await ask(`The code word is ${word}. Do not write it down. Reply with OK.`);
    ensure((await ask("Reply with the code word.")).includes(word), "the second turn to know the first");
  },

  async "rejects the turn and ends its processes when the signal aborts"({ ask, abort, beating, ensureStill }) {
    await Promise.all([rejection(() => ask(toRun(`cd one; ${HANG}`)), "the turn"), beating().finally(abort)]);
    await ensureStill("the agent's processes to have ended");
  },

  async "leaves no process behind once it is closed"({ ask, close, ensureStill }) {
    await ask(toRun(`(cd one; exec > /dev/null 2>&1; ${HEARTBEAT})`));
    await close();
    await ensureStill("the agent's background process to have ended");
  },

  async "takes no turn after an abort, and can still be closed twice"({ ask, abort, close }) {
    abort();
    await rejection(() => ask("Reply with OK."), "a turn after the abort");
    await close();
    await close();
  },
};

/** What an `AgentDriver` promises. With a real model, the suite takes about ten short turns. */
export function agentContract(options: AgentContractOptions): ContractCheck[] {
  refuseUnknownKeys(options, ["agent", "shell", "dir", "timeout"], "agentContract options");
  const { agent, shell, dir, timeout = 120_000 } = options;
  async function play(probe: Probe, check: (scene: Scene) => Promise<void>) {
    const { cwd } = probe;
    const checkouts = ["one", "two"].map((directory, i) => {
      return { repository: TARGET.repository, branch: `${i + 1}.x`, directory, path: `${cwd}/${directory}` };
    });
    // A confined agent can write only in its checkouts, so that is where its heartbeat goes.
    await probe.run("mkdir one two && ln -s one/beat beat");
    await agent.check?.();
    const controller = new AbortController();
    const starting = agent.start({ cwd, checkouts, readOnly: [], signal: controller.signal });
    try {
      const session = await within(timeout, starting, "the session to start");
      let turns = 0;
      await check({
        ...probe,
        abort: () => controller.abort(),
        close: () => within(timeout, session.close(), "the session to close"),
        async ask(prompt) {
          const turn = session.turn({ kind: turns++ ? "repair" : "implement", prompt });
          return (await within(timeout, turn, "the turn to end")).text;
        },
      });
    } finally {
      controller.abort();
      // An error here would hide the check's own, and closing has a check to itself.
      await within(
        timeout,
        starting.then((session) => session.close()),
        "the session to close",
      ).catch(() => {});
    }
  }
  return Object.entries(checks).map(([name, check]) => ({
    name,
    run: () => withProbe({ shell, dir, timeout }, (probe) => play(probe, check)),
  }));
}
