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
  const controller = new AbortController();
  const { signal } = controller;
  const cancel = () => controller.abort(parent?.reason);
  const timer = setTimeout(() => controller.abort(new TimedOut(`timed out after ${ms / 1000} s`)), ms);
  parent?.addEventListener("abort", cancel);
  try {
    return await new Promise<T>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      Promise.resolve(work(signal)).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener("abort", cancel);
  }
}
