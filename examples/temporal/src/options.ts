// How this worker reaches the git host and the agent. Credentials stay here, and never enter a workflow's history.
import type { RunOptions } from "everyline";
import { github } from "everyline/github";
import { acpAgent, localShell, nativeGit } from "everyline/node";

const { GITHUB_TOKEN, GEMINI_API_KEY } = process.env;
if (!GITHUB_TOKEN || !GEMINI_API_KEY) throw new Error("Set GITHUB_TOKEN and GEMINI_API_KEY.");

export default {
  host: github({ token: GITHUB_TOKEN }),
  agent: acpAgent({ command: "gemini", args: ["--acp", "--skip-trust"], env: { GEMINI_API_KEY } }),
  git: nativeGit({ dir: ".out/work", cacheDir: ".cache/git" }),
  shell: localShell(),
} satisfies RunOptions;
