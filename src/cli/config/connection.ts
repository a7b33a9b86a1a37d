// From the file's fields to the adapters that reach a repository and write commits to it.
import { sshSigner } from "../../adapters/git/ssh-signer.ts";
import { gitea } from "../../adapters/hosts/gitea.ts";
import { github } from "../../adapters/hosts/github.ts";
import { gitlab } from "../../adapters/hosts/gitlab.ts";
import { localHost } from "../../adapters/hosts/local/local-host.ts";
import { EverylineError } from "../../errors.ts";
import type { GitHost } from "../../ports/git-host.ts";
import { type ConfigFields, TOKEN_VARIABLE } from "./schema.ts";

export function hostOf(host: ConfigFields["host"]): GitHost {
  if (host.type === "local") return localHost({ dir: host.dir, remotes: host.remotes });
  if (host.type === "gitea") return gitea({ baseUrl: host.baseUrl, token });
  return { github, gitlab }[host.type]({ baseUrl: host.baseUrl, token });
}

export function hasToken(): boolean {
  return Boolean(process.env[TOKEN_VARIABLE]?.trim());
}

function token(): string {
  if (hasToken()) return process.env[TOKEN_VARIABLE] as string;
  throw new EverylineError("bad-credentials", `${TOKEN_VARIABLE} is not set. Put the git host's token in it.`);
}

export function commitOptionsOf({ author, sign, signOff }: Pick<ConfigFields, "author" | "sign" | "signOff">) {
  return { author, sign: sign && sshSigner(sign), signOff };
}
