import { interleave } from "./measure.ts";
import { prepareOrigin, type Settings } from "./origin.ts";
import { printTargets, printTimes } from "./tables.ts";

export async function run(settings: Settings): Promise<void> {
  const origin = await prepareOrigin(settings);
  const results = await interleave(
    [
      { name: "plain isomorphic-git", script: "plain-isomorphic", origin },
      { name: "isomorphicGit", script: "everyline", origin, options: { engine: "isomorphicGit" } },
    ],
    settings.rounds ?? 1,
  );
  printTimes(results);
  printTargets([["isomorphicGit against plain isomorphic-git", results[1].seconds / results[0].seconds, 0.35]]);
}
