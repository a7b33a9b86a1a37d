import type { Remote } from "../ports/git-host.ts";
import { basicAuth } from "../ports/http-remote.ts";
import { credentialsAmong } from "./credentials.ts";

/** A remote's token, as it stands by itself and in an `Authorization` header. */
export function credentialsOfRemote({ credentials }: Remote): string[] {
  if (!credentials) return [];
  const { username, password } = credentials;
  // Some hosts take the token as the user name.
  const token = password === "" || password === "x-oauth-basic" ? username : password;
  return credentialsAmong([basicAuth(credentials), token]);
}
