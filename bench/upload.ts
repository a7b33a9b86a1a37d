import { measure } from "./measure.ts";
import { prepareOrigin, type Settings } from "./origin.ts";
import { printTargets } from "./tables.ts";

/** All that a run on one line sends, what it asks for in its fetch included. */
export async function run(settings: Settings): Promise<void> {
  const { path, lines } = await prepareOrigin(settings);
  const origin = { path, lines: lines.slice(0, 1) };
  const targets: Parameters<typeof printTargets>[0] = [];
  for (const engine of ["nativeGit", "isomorphicGit"]) {
    for (const moveBase of [false, true]) {
      const name = `a one-line fix, ${engine}${moveBase ? ", after the base moved" : ""}`;
      const { uploaded } = await measure({ name, script: "everyline", origin, options: { engine, moveBase } });
      targets.push([name, uploaded / 1000, 20, "kB"]);
    }
  }
  printTargets(targets);
}
