import { EverylineError } from "../../errors.ts";

const INSTALL =
  "Install bubblewrap, as with `apt install bubblewrap`, `dnf install bubblewrap` or `apk add bubblewrap`.";
const APPARMOR = "On Ubuntu 23.10 and later, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.";
const NAMESPACES =
  "bubblewrap needs user namespaces, which Docker's defaults forbid: see `sysctl user.max_user_namespaces`.";
const WAY_OUT =
  "Where all of this already runs in a throwaway container, pass `sandbox: false`, or `--no-sandbox` to `board init`.";

/** `cause` is what went wrong, in the words of the sandbox's program where it said any. */
export function sandboxUnavailable(cause: string, platform: string = process.platform): EverylineError {
  const message = [`The sandbox cannot be used: ${cause}`, ...fixesFor(cause, platform), WAY_OUT].join("\n");
  return new EverylineError("sandbox-unavailable", message);
}

function fixesFor(cause: string, platform: string): string[] {
  if (platform === "darwin") return ["sandbox-exec does not work inside another sandbox."];
  if (platform !== "linux") return ["It needs Linux, macOS or WSL 2."];
  if (/uid.map|RTM_NEW/.test(cause)) return [APPARMOR];
  return /namespace|not permitted|permission denied/i.test(cause) ? [NAMESPACES, APPARMOR] : [INSTALL];
}
