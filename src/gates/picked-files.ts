// What a pick changes for the gates. Its files were accepted on another line, and are not the agent's work.

import { departuresFrom } from "../change/pick.ts";
import { editsToCheck } from "./check-edits.ts";
import { controlBreak } from "./control-break.ts";
import type { Finding, GateInput } from "./gate-input.ts";

/** Tells whether a file in the tree is byte for byte the clean pick's. */
export async function isAsPicked({ store, picked, tree }: GateInput): Promise<(path: string) => boolean> {
  if (!picked) return () => false;
  const departures = await departuresFrom(store, picked, tree);
  return (path) => !departures.has(path);
}

/** Makes a tested change proven, where its tests are the source's own, unedited, and the line's `verify` ran them. */
export async function creditSourceTests(input: GateInput, finding: Finding): Promise<Finding> {
  const { verify } = input.target.checks;
  if (!input.picked || !verify) return finding;
  const asPicked = await isAsPicked(input);
  const { all } = await editsToCheck(input, verify);
  if (all.length === 0) return finding;
  // A test of the source's that the agent has dropped is not in the change at all.
  const { tree } = input.picked;
  const source = await editsToCheck(
    { ...input, tree, changes: await input.store.compare(input.baseTree, tree) },
    verify,
  );
  if (![...all, ...source.all].every(({ path }) => asPicked(path))) return finding;
  // The agent's command, which is tried first, is one that it wrote.
  const own = finding.level === "tested" && input.test ? await controlBreak(input, verify) : finding;
  if (own.level !== "tested") return finding;
  return {
    ...own,
    level: "proven",
    summary: "The original's own tests, unedited, fail without the change and pass with it.",
  };
}
