import { EverylineError } from "everyline";
import { type LocalShellOptions, localShell } from "everyline/node";

/**
 * A shell for the examples in which a script takes the model's place. They run no model's code, so on a machine with
 * no sandbox they go without. With a real agent, use `localShell` itself, which refuses to run there.
 */
export async function shellForScript(options: LocalShellOptions = {}) {
  const shell = localShell(options);
  try {
    await shell.check?.();
    return shell;
  } catch (error) {
    if (!(error instanceof EverylineError) || error.code !== "sandbox-unavailable") throw error;
    console.log(`${error.message.split("\n")[0]}\nNo model's code runs here, so the checks go without a sandbox.`);
    return localShell({ ...options, sandbox: false });
  }
}
