import pMap from "p-map";

/**
 * Runs a bounded number of jobs at once. After a failure it starts no more, and rejects only once the rest have
 * ended, since a write that outlived its call would bring back a folder that is being removed.
 */
export async function inParallel<T>(items: Iterable<T>, job: (item: T) => Promise<unknown>, concurrency = 32) {
  const failures: unknown[] = [];
  await pMap(items, (item) => failures.length || job(item).catch((error) => failures.push(error)), { concurrency });
  if (failures.length > 0) throw failures[0];
}
