import type { Shell, ShellResult } from "../ports/shell.ts";
import { ensure, eventually, uniqueName, within } from "./contract.ts";

export const TARGET = { repository: "acme/widgets", branch: "1.x" };

/** A fresh folder that is watched only through a shell, so that the adapter under test may live in a container. */
export interface Probe {
  cwd: string;
  run(command: string): Promise<ShellResult>;
  /** Waits until `HEARTBEAT` runs. */
  beating(): Promise<void>;
  /** Fails if `HEARTBEAT` still runs. */
  ensureStill(expectation: string): Promise<void>;
}

/** A background process that stays for as long as its folder does, and shows that it is alive. */
export const HEARTBEAT = "(while echo . >> beat; do sleep 0.05; done) & until [ -s beat ]; do sleep 0.05; done";
/** Never ends by itself, until the folder is removed. */
export const HANG = `${HEARTBEAT}; wait`;

export async function withProbe(
  { shell, dir, timeout }: { shell: Shell; dir: string; timeout: number },
  work: (probe: Probe) => Promise<void>,
): Promise<void> {
  const name = uniqueName();
  const cwd = `${dir}/${name}`;
  const runIn = (folder: string, command: string) => {
    const running = shell.run(command, { cwd: folder, target: TARGET, signal: new AbortController().signal });
    return within(timeout, running, `\`${command}\` to finish`);
  };
  const run = (command: string) => runIn(cwd, command);
  const passes = async (command: string, expectation: string) =>
    ensure((await run(`${command} && echo PASSED`)).output.includes("PASSED"), expectation);

  await runIn(dir, `mkdir ${name}`);
  try {
    await work({
      cwd,
      run,
      beating: () => eventually(timeout, () => passes("[ -s beat ]", "the command to have started")),
      ensureStill: (expectation) => passes("[ -s beat ] && : > beat && sleep 0.4 && [ ! -s beat ]", expectation),
    });
  } finally {
    // A heartbeat that an adapter left behind can write between the two steps of `rm`.
    await runIn(dir, `rm -rf ${name} || rm -rf ${name}`);
  }
}
