// What a pick changes for the gates. Its files were accepted on another line, and are not the agent's work.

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
  if (all.length === 0 || !all.every(({ path }) => asPicked(path))) return finding;
  // The agent's command, which is tried first, is one that it wrote.
  const own = finding.level === "tested" && input.test ? await controlBreak(input, verify) : finding;
  if (own.level !== "tested") return finding;
  return { ...own, level: "proven", summary: "The original's own tests, unedited, fail without the change and pass with it." };
}

/** No conflict marker is ever published. */
export async function noMarkers({ store, baseTree, tree, conflicts = [] }: GateInput): Promise<Finding | undefined> {
  // Markers are also the subject of some tests and documents, so only a job that began with a conflict is searched.
  const files = conflicts.length > 0 ? await filesWithMarkers(store, baseTree, tree) : [];
  if (files.length === 0) return undefined;
  return { status: "failed", code: "conflict-markers", summary: `${files.slice(0, 10).join(", ")} still has conflict markers.` };
}
