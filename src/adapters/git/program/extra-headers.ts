import { type Config, NOWHERE, networkEnvironment } from "./environment.ts";
import { runGit, splitFields } from "./run-git.ts";

/**
 * Config that takes away the operator's own `Authorization` header, since git would send it beside ours and GitHub
 * refuses two. Git can only drop all extra headers at once, so the others, which a gateway may need, are put back.
 */
export async function withoutOwnAuthorization(url: string, signal?: AbortSignal): Promise<Config> {
  const env = { ...networkEnvironment([]), GIT_DIR: NOWHERE };
  const { stdout } = await runGit(["config", "-z", "--get-regexp", "^http\\.(.*\\.)?extraheader$"], { env, signal });
  const isAuthorization = (header: string) => /^\s*authorization\s*:/i.test(header);
  const entries = splitFields(stdout).map((field) => {
    const [, scope = "", header = ""] = /^http\.(?:(.*)\.)?extraheader\n(.*)/.exec(field) ?? [];
    return { header, applies: !scope || `${url}/`.startsWith(scope.replace(/\/?$/, "/")) };
  });
  if (!entries.some(({ header }) => isAuthorization(header))) return [];
  const kept = entries.filter(({ header, applies }) => applies && !isAuthorization(header)).map(({ header }) => header);
  return ["", ...kept].map((header) => [`http.${url}.extraHeader`, header]);
}
