import { fileURLToPath } from "node:url";
import { execaNode } from "execa";

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** The `agent` setting for the scripted agent. */
export function scriptedAgent(...env: string[]) {
  const script = fileURLToPath(new URL("scripted-agent.mjs", import.meta.url));
  return { command: "node", args: [script], env: ["FILE", "ANSWER", ...env] };
}

/** Runs the built command with none of this machine's variables, which may be those of a CI job. */
export function everyline(cwd: string, env: Record<string, string | undefined>, ...args: string[]) {
  const { PATH, TMPDIR } = process.env;
  return execaNode(cli, args, { cwd, reject: false, extendEnv: false, env: { PATH, TMPDIR, ...env } });
}
