import { resolve } from "node:path";
import type { Remote } from "../../../ports/git-host.ts";
import { basicAuth, isHttp, locateHttp } from "../../../ports/http-remote.ts";
import type { RemoteRefs } from "../engine.ts";
import { sha256Refused } from "../failures.ts";
import { sortRefs } from "../fetch-like-clone.ts";
import { type Config, NOWHERE, networkEnvironment } from "./environment.ts";
import { withoutOwnAuthorization } from "./extra-headers.ts";
import { remoteError, UNAUTHORISED } from "./remote-error.ts";
import { type GitResult, runGit } from "./run-git.ts";

export interface RemoteCall {
  /** Without it git runs in no repository, so that the config of one around the process is not read. */
  gitDir?: string;
  config?: Config;
  input?: string;
  signal?: AbortSignal;
}

/** The remote as git is given it: a path made absolute, or a URL with its credentials taken out. */
export function locate(remote: Remote): Remote {
  const { url } = remote;
  if (isHttp(url)) return locateHttp(remote);
  // As in git, a colon before any slash makes it a URL or an ssh address.
  const isPath = !/^[^/]{2,}:|^~/.test(url);
  return { url: isPath ? resolve(url) : url.replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@") };
}

const HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$EVERYLINE_USERNAME" "$EVERYLINE_PASSWORD"; }; f`;

/** Runs a git command that talks to a located remote. */
export async function runRemote(remote: Remote, args: readonly string[], call: RemoteCall): Promise<GitResult> {
  const run = (config: Config, variables = {}) =>
    runGit(args, {
      env: {
        ...networkEnvironment([...(call.config ?? []), ...config]),
        ...variables,
        GIT_DIR: call.gitDir ?? NOWHERE,
      },
      input: call.input,
      signal: call.signal,
    });
  if (!remote.credentials) return run([]);

  const { username, password } = remote.credentials;
  // The operator's helpers would stand in for a refused credential, and save an accepted one to disk.
  const onlyOurs: Config = [["credential.helper", ""], ...(await withoutOwnAuthorization(remote.url, call.signal))];
  let result = await run([
    ...onlyOurs,
    [`http.${remote.url}.extraHeader`, `Authorization: Basic ${basicAuth(remote.credentials)}`],
    // After a redirect, git sends the extra header to the new address too.
    [`http.${remote.url}.followRedirects`, "false"],
  ]);
  const helperScope = `credential.${new URL(remote.url).origin}`;
  if (!result.ok && /returned error: 30\d/.test(result.stderr)) {
    // A helper costs a round trip more, but git asks it only for its own site. So a renamed repository still works.
    const variables = { EVERYLINE_USERNAME: username, EVERYLINE_PASSWORD: password };
    result = await run([...onlyOurs, [`${helperScope}.helper`, HELPER]], variables);
  } else if (!result.ok && !password && UNAUTHORISED.test(result.stderr)) {
    // In `https://name@host`, the name was not a token after all, but an account for the operator's helpers.
    result = await run([[`${helperScope}.username`, username]]);
  }
  return result;
}

export async function listBranches(remote: Remote, call: RemoteCall): Promise<Map<string, string>> {
  return (await listRefs(remote, call, ["--heads"])).branches;
}

export async function listRefs(remote: Remote, call: RemoteCall, kinds = ["--heads", "--tags"]): Promise<RemoteRefs> {
  const result = await runRemote(remote, ["ls-remote", ...kinds, "--", remote.url], call);
  if (!result.ok) throw remoteError(remote, result.stderr);
  const listed = [...String(result.stdout).matchAll(/^(\w+)\t([^\n]+)/gm)].map(([, oid = "", ref = ""]) => ({
    oid,
    ref,
  }));
  if (listed.some(({ oid }) => oid.length !== 40)) throw sha256Refused(remote);
  return sortRefs(listed);
}
