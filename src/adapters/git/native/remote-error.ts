import { type ErrorCode, EverylineError } from "../../../errors.ts";
import type { Remote } from "../../../ports/git-host.ts";
import { said } from "./run-git.ts";

export const UNAUTHORISED =
  /Authentication failed|could not read (Username|Password)|returned error: 401|Permission denied \(/;

/** The first that matches wins: ssh ends every failure with the same words about the remote. */
const CAUSES: [pattern: RegExp, code: ErrorCode, sentence: (url: string) => string][] = [
  [UNAUTHORISED, "bad-credentials", (url) => `${url} did not accept the credentials, or needs some.`],
  [/(returned error:|HTTP) 429/, "rate-limited", (url) => `${url} is limiting requests. Try again later.`],
  [
    /(returned error:|HTTP) 403|Permission to .* denied|not allowed to (push|upload|download)/,
    "permission-denied",
    (url) => `The credentials lack access to ${url}.`,
  ],
  [
    /repository .*not found|does not appear to be a git repository|is this a git repository|could not be found|not exported/i,
    "repository-not-found",
    (url) => `There is no repository at ${url}, or the credentials cannot see it.`,
  ],
  [
    /certificate|Host key verification failed/,
    "git-failed",
    (url) => `This machine does not trust the server at ${url}.`,
  ],
  [
    /(returned error:|HTTP) (5\d\d|408)|unable to access '[^']*': (?!The requested URL)|Could not resolve|unable to (connect|look up)|connect to host|Connection (refused|reset|closed|timed out)|RPC failed; curl|early EOF|unexpected disconnect(?! while reading sideband)/,
    "remote-unreachable",
    (url) => `Could not reach ${url}.`,
  ],
];

export function remoteError(remote: Remote, stderr: string): EverylineError {
  if (/mismatched algorithms|does not support .*(object format|hash algorithm)/.test(stderr))
    return sha256Refused(remote);
  const [, code = "git-failed", sentence] = CAUSES.find(([pattern]) => pattern.test(stderr)) ?? [];
  const message = `${sentence?.(remote.url) ?? `Git failed on ${remote.url}.`} Git said: ${redacted(remote, stderr)}`;
  return new EverylineError(code, message, { retryable: code === "remote-unreachable" || code === "rate-limited" });
}

export function sha256Refused({ url }: Remote): EverylineError {
  return new EverylineError("git-unsupported", `${url} is a SHA-256 repository, and only SHA-1 is supported.`);
}

export function basicAuth({ username, password }: NonNullable<Remote["credentials"]>): string {
  return Buffer.from(`${username}:${password}`).toString("base64");
}

/** What git said, without the credential, which a server may have echoed. */
export function redacted({ credentials }: Remote, text: string): string {
  const secret = credentials?.password || credentials?.username;
  const forms = credentials && secret ? [basicAuth(credentials), secret, encodeURIComponent(secret)] : [];
  return said(forms.reduce((rest, form) => rest.replaceAll(form, "***"), text));
}
