import type { EverylineError } from "../../../errors.ts";
import type { Remote } from "../../../ports/git-host.ts";
import { type RemoteFailureCode, remoteFailure, sha256Refused } from "../failures.ts";

export const UNAUTHORISED =
  /Authentication failed|could not read (Username|Password)|returned error: 401|Permission denied \(/;

const SHA_256 = /mismatched algorithms|does not support .*(object format|hash algorithm)/;

/** The first that matches wins, since git follows the cause with general words about the connection. */
const CAUSES: [RemoteFailureCode, RegExp][] = [
  ["bad-credentials", UNAUTHORISED],
  ["rate-limited", /(returned error:|HTTP) 429/],
  ["permission-denied", /(returned error:|HTTP) 403|Permission to .* denied|not allowed to (push|upload|download)/],
  ["repository-not-found", /repository .*not found|could not be found|not exported/i],
  ["repository-not-found", /does not appear to be a git repository|is this a git repository/],
  // Trying again cures none of these.
  ["git-failed", /certificate|Host key verification failed|(returned error:|HTTP) (?!408)4\d\d|No space left/],
  ["remote-unreachable", /unable to (access|connect|look up)|Could not resolve|connect to host|RPC failed/],
  ["remote-unreachable", /Connection (refused|reset|closed|timed out)|early EOF/],
];

/** Tells the cause from what git said. */
export function remoteError(remote: Remote, stderr: string): EverylineError {
  // The URL is left out, since a repository's name could match one of the patterns.
  const words = stderr.replaceAll(remote.url, "");
  if (SHA_256.test(words)) return sha256Refused(remote);
  const [code = "git-failed"] = CAUSES.find(([, pattern]) => pattern.test(words)) ?? [];
  return remoteFailure(code, remote, stderr, "Git said: ");
}
