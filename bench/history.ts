import { interleave } from "./measure.ts";
import { prepareOrigin, type Settings } from "./origin.ts";
import { printSteps, printTargets, printTimes } from "./tables.ts";

const PAST_COMMITS = 5000;

/** The checkout path where history is long. Only `--repository` gives the merges and drift of a real one. */
export async function run(settings: Settings): Promise<void> {
  const origin = await prepareOrigin(settings, 5, PAST_COMMITS);
  const results = await interleave(
    [
      { name: "parallel depth-1 clones", script: "clones", origin, options: { depth: 1 } },
      { name: "nativeGit, cold", script: "everyline", origin },
      { name: "nativeGit, cold, with history: 1", script: "everyline", origin, options: { history: 1 } },
    ],
    settings.rounds ?? 2,
  );
  const [clones, cold, tips] = results;
  printTimes(results);
  printSteps([cold, tips]);
  const kind = settings.repository ? "a real repository" : "a generated long history";
  printTargets([[`nativeGit on ${kind}, against depth-1 clones`, cold.seconds / clones.seconds, 0.6]]);
}
