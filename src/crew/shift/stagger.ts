import pLimit from "p-limit";
import type { Clock } from "../clock.ts";

/** A function whose calls resolve at least `gap` milliseconds apart, or when their signal aborts. */
export function staggered(clock: Clock, gap: number): (signal: AbortSignal) => Promise<void> {
  const inTurn = pLimit(1);
  let last = -Infinity;
  return (signal) =>
    inTurn(async () => {
      // Never more than the gap, which it would be once the clock has been set back.
      const wait = Math.min(last + gap - clock.now(), gap);
      if (wait > 0) await clock.sleep(wait, signal);
      last = clock.now();
    });
}
