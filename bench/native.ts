import { join } from "node:path";
import { interleave, measure, type Way } from "./measure.ts";
import { prepareOrigin, type Settings, scratch } from "./origin.ts";
import { printSteps, printTargets, printTimes } from "./tables.ts";

export async function run(settings: Settings): Promise<void> {
  const origin = await prepareOrigin(settings);
  const way = (name: string, script: Way["script"], options = {}): Way => ({ name, script, origin, options });
  const withCache = way("nativeGit, with its cache", "everyline", { cacheDir: join(scratch, "cache") });
  await measure(withCache);

  const results = await interleave(
    [
      way("parallel depth-1 clones", "clones", { depth: 1 }),
      way("nativeGit, cold", "everyline"),
      withCache,
      way("nativeGit, cold, with localHost", "everyline", { localHost: true }),
      way("nativeGit, filling an empty cache", "everyline", { emptyCache: true }),
      way("nativeGit, cold, with a trivial verify", "everyline", { verify: "true" }),
      way("the floor: git archive into tar x", "floor"),
      way("parallel full clones", "clones"),
    ],
    settings.rounds ?? 3,
  );
  const [clones, cold, cached, local] = results;
  printTimes(results);
  printSteps([cold, cached, local]);
  printTargets([
    ["nativeGit, cold, against depth-1 clones", cold.seconds / clones.seconds, 0.6],
    ["nativeGit, with its cache, against the same", cached.seconds / clones.seconds, 0.4],
    ["nativeGit, cold, with localHost, against the same", local.seconds / clones.seconds, 0.6],
    ["peak memory of the Node process", cold.memory / 1e6, 150, "MB"],
  ]);
}
