import { TimedOut, withDeadline } from "../deadline.ts";

/** One promise of a port. Hand it to any test runner: `test(name, run)`. */
export interface ContractCheck {
  name: string;
  /** Rejects, saying what was expected, where the adapter breaks the promise. */
  run(): Promise<void>;
}

export function ensure(condition: unknown, expectation: string): asserts condition {
  if (!condition) throw new Error(`Expected ${expectation}.`);
}

/** Compares the fields that `expected` has. */
export function ensureFields<T extends object>(actual: T | undefined, expected: Partial<T>, what: string): void {
  ensure(actual, `${what}, but got nothing`);
  for (const key of Object.keys(expected) as (keyof T & string)[]) {
    const [got, wanted] = [actual[key], expected[key]].map((value) => JSON.stringify(value));
    ensure(got === wanted, `${what} to have the ${key} ${wanted}, but got ${got}`);
  }
}

/** What the call rejected with. */
export async function rejection(call: () => Promise<unknown>, what: string): Promise<unknown> {
  try {
    await call();
  } catch (error) {
    if (error instanceof TimedOut) throw error;
    return error;
  }
  throw new Error(`Expected ${what} to reject.`);
}

/** Repeats `attempt` until it passes, for what happens in the background. */
export async function eventually<T>(timeout: number, attempt: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + timeout;
  for (let pause = 25; ; pause = Math.min(2 * pause, 1000)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() >= deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}

/** Fails, rather than hangs, where `work` does not settle. */
export function within<T>(timeout: number, work: Promise<T>, what: string): Promise<T> {
  return withDeadline(timeout, undefined, () => work).catch((error) => {
    throw error instanceof TimedOut ? new TimedOut(`Expected ${what}, but it ${error.message}.`) : error;
  });
}

export function uniqueName(): string {
  return `everyline-contract-${crypto.randomUUID().slice(0, 13)}`;
}
