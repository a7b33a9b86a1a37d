import * as z from "zod";
import { messageOf } from "../../errors.ts";
import { parse } from "../../input/parse.ts";
import type { Shell } from "../../ports/shell.ts";
import { maskOf } from "../../secrets/credentials.ts";
import { credentialsInEnvironment } from "../../secrets/environment.ts";
import { collect } from "../process/bounded-text.ts";
import { environmentSchema } from "../process/environment.ts";
import { type ProcessTree, startTree } from "../process/start-tree.ts";
import { sandboxSchema } from "../sandbox/options.ts";

export interface LocalShellOptions {
  /** What commands get besides the base environment. Values that look like credentials are masked in the output. */
  env?: Readonly<Record<string, string | undefined>>;
  sandbox?: false;
}

const optionsSchema = z.strictObject({ env: environmentSchema.optional(), sandbox: sandboxSchema });

const OUTPUT_LIMIT = 256 * 1024;
const TERMINATED = 143;

// Node's pipes are sockets, on which `echo > /dev/stderr` fails, so the output goes through a real pipe and `cat`.
// A background process would hold `cat` open, so the exit code comes on descriptor 3, and `cat` outlasts the others.
const WRAPPER = `{ /bin/sh -c -- "$0" 3>&-; echo $? >&3; } 2>&1 | { trap "" TERM; PATH=$PATH:/usr/bin:/bin; exec cat 3>&-; }`;

/** Runs commands with `/bin/sh`, as this user and with no sandbox: whoever can write a task can run code here. */
export function localShell(options: LocalShellOptions = {}): Shell {
  const { env } = parse(optionsSchema, options, "invalid-options", "localShell options");
  const credentials = credentialsInEnvironment(env);
  const mask = maskOf(credentials);
  return {
    secrets: () => credentials,
    async run(command, { cwd, signal }) {
      let tree: ProcessTree;
      try {
        tree = await startTree("/bin/sh", ["-c", WRAPPER, command], {
          cwd,
          env,
          signal,
          stdio: ["ignore", "pipe", "ignore", "pipe"],
        });
      } catch (error) {
        signal.throwIfAborted();
        return { exitCode: 126, output: mask(`Cannot start /bin/sh in ${cwd}: ${messageOf(error)}\n`) };
      }
      const output = collect(tree.child.stdout, OUTPUT_LIMIT, mask);
      const reported = new Promise<number>((resolve) => {
        tree.child.stdio[3]?.once("data", (code) => resolve(Number.parseInt(String(code), 10)));
      });
      // With no report the wrapper itself was ended, and its own exit code may be that of `cat`.
      const exitCode = await Promise.race([reported, tree.finished.then((code) => code || TERMINATED)]);
      await tree.stop();
      return { exitCode, output: output() };
    },
  };
}
