import { systemClock } from "../../../crew/clock.ts";

/** Gives a function that lets `burst` callers through at once, and after those one every `interval` milliseconds. */
export function pacer({ burst, interval }: { burst: number; interval: number }) {
  let due = 0;
  return async (signal?: AbortSignal): Promise<void> => {
    due = Math.max(due + interval, Date.now() - (burst - 1) * interval);
    if (due > Date.now()) await systemClock.sleep(due - Date.now(), signal);
  };
}
