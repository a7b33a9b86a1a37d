export class TimedOut extends Error {}

/**
 * Runs `work` with a signal that aborts with `parent` or after `ms`. It rejects at that moment even if `work` ignores
 * the signal, so that a host's adapter cannot hang a run.
 */
export async function withDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  const timeout = new AbortController();
  const signal = AbortSignal.any(parent ? [parent, timeout.signal] : [timeout.signal]);
  const timer = setTimeout(() => timeout.abort(new TimedOut(`timed out after ${ms / 1000} s`)), ms);
  let stop = () => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      stop = () => reject(signal.reason);
      signal.addEventListener("abort", stop);
      Promise.resolve(work(signal)).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}
