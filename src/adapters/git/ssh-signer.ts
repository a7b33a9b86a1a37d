import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { messageOf } from "../../errors.ts";
import { parse } from "../../input/parse.ts";
import { gitFailed, said } from "./failures.ts";

export interface SshSignerOptions {
  /** The path of a private key with no passphrase, or of a public key whose private half is in `ssh-agent`. */
  key: string;
}

const NO_PATH = "must be the path of a key file, and not the key itself";
const optionsSchema = z.strictObject({ key: z.string(NO_PATH).regex(/^[^\n]+$/, NO_PATH) });
/** In milliseconds. A hardware key would wait for a touch for ever. */
const TIMEOUT = 60_000;

/** Signs commits with `ssh-keygen`, as git does with `gpg.format=ssh`. */
export function sshSigner(options: SshSignerOptions): (payload: string) => Promise<string> {
  const given = parse(optionsSchema, options, "invalid-options", "sshSigner options");
  const key = given.key.startsWith("~/") ? resolve(homedir(), given.key.slice(2)) : resolve(given.key);
  const failure = (why: string) => gitFailed(`ssh-keygen could not sign with the key at ${key}: ${said(why)}`);

  return async (payload) => {
    const { PATH, SSH_AUTH_SOCK } = process.env;
    // Detached, it has no terminal on which to ask for a passphrase.
    const child = spawn("ssh-keygen", ["-Y", "sign", "-n", "git", "-f", key], {
      env: { PATH, SSH_AUTH_SOCK },
      detached: true,
      timeout: TIMEOUT,
    });
    await once(child, "spawn").catch((cause) => Promise.reject(failure(`${messageOf(cause)}. Is OpenSSH installed?`)));
    // If it stops reading, its exit code says why.
    child.stdin.on("error", () => {}).end(payload);
    const [signature, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    if (code !== 0) throw failure(stderr);
    return signature;
  };
}
