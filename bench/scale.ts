import { interleave } from "./measure.ts";
import { prepareOrigin, type Settings } from "./origin.ts";
import { printSteps, printTargets, printTimes } from "./tables.ts";

/** Always on generated repositories, since few real ones have 50 lines. */
export async function run({ rounds = 1 }: Settings): Promise<void> {
  const [five, fifty] = [await prepareOrigin({}, 5), await prepareOrigin({}, 50)];
  const results = await interleave(
    [
      { name: "nativeGit, 5 lines", script: "everyline", origin: five },
      { name: "nativeGit, 50 lines", script: "everyline", origin: fifty },
      // These show how the disk itself scales.
      { name: "the floor, 5 lines", script: "floor", origin: five },
      { name: "the floor, 50 lines", script: "floor", origin: fifty },
    ],
    rounds,
  );
  const [few, many] = results;
  printTimes(results);
  printSteps([few, many]);
  printTargets([
    ["50 lines against 5, time", many.seconds / few.seconds, 10],
    ["50 lines against 5, memory", many.memory / few.memory, 2],
  ]);
}
