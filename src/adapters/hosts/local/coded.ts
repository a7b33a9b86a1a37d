import { EverylineError, messageOf } from "../../../errors.ts";

/** Gives the file system's errors a code too. */
export function coded<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((cause) => {
    throw cause instanceof EverylineError ? cause : new EverylineError("host-failed", messageOf(cause), { cause });
  });
}
