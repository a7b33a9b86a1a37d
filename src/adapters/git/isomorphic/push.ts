import type { GitStore, PushResult } from "../../../ports/git-engine.ts";
import { checkId } from "../commit-object.ts";
import { gitFailed, redacted } from "../failures.ts";
import type { Objects, ObjectType } from "./objects.ts";
import { writePack } from "./pack.ts";
import { type Connection, packets } from "./remote.ts";
import { FOLDER } from "./tree-object.ts";
import { NO_ENTRIES } from "./trees.ts";

const NONE = "0".repeat(40);

interface Outgoing {
  type: ObjectType;
  id: string;
  /** What the remote has at the same path. */
  base?: string | undefined;
}

/**
 * isomorphic-git's `push` writes no deltas, and uploads a new branch's whole tree unless the remote's `HEAD` is made to
 * point at its base: one ref, which pushes side by side would share. So the request is made here.
 */
export async function push(
  objects: Objects,
  connect: () => Promise<Connection>,
  { branch, commit, expected, withHistory }: Parameters<GitStore["push"]>[1],
): Promise<PushResult> {
  if (/[\0- ]/.test(branch)) throw gitFailed(`${JSON.stringify(branch)} is not a branch name.`);
  const ref = `refs/heads/${branch}`;
  const command = `${checkId(expected ?? NONE)} ${checkId(commit ?? NONE)} ${ref}`;
  const { remote, branches, advertised, offers, post, brokeOff } = await connect();
  if (branches.get(branch) !== expected) return { status: "stale" };
  if (commit === expected) return { status: "pushed" };

  const thin = !offers("no-thin");
  const load = async ({ type, id, base }: Outgoing) => ({
    type,
    content: (await objects.read(type, id)).content,
    base: base && thin ? { id: base, content: (await objects.read(type, base)).content } : undefined,
  });
  const isThere = withHistory ? await reachedFrom(objects, advertised) : fetchedOr(objects, advertised);
  const pack = commit === undefined ? undefined : await writePack(await outgoing(objects, commit, isThere), load);
  // The server compares `expected` again, under its lock.
  const reply = await post([`${command}\0 ${["report-status", "side-band-64k"].filter(offers).join(" ")}`, ""], pack);
  const report = [
    ...reply.lines,
    ...(packets(reply.data) ?? []).map((line) => new TextDecoder().decode(line).trimEnd()),
  ];
  if (report.includes(`ok ${ref}`)) return { status: "pushed" };
  const verdict = report.find((line) => /^(?:ng|ERR) |^unpack (?!ok)/.test(line))?.replace(`ng ${ref} `, "");
  if (verdict === undefined) throw brokeOff();
  // Servers word a lost race in many ways, so read the branch again to see whether somebody else moved it.
  if ((await connect()).branches.get(branch) !== expected) return { status: "stale" };
  return { status: "refused", reason: redacted(remote, `${reply.messages.trimEnd()}\n${verdict}`) };
}

/** Whether the remote has a commit. */
type IsThere = (commit: string) => Promise<boolean>;

/** What was fetched is still there, wherever its branch has gone. */
function fetchedOr(objects: Objects, advertised: ReadonlySet<string>): IsThere {
  return async (id) => advertised.has(id) || Boolean((await objects.read("commit", id)).fetched);
}

/** Another remote is only known to have the history of its refs. */
async function reachedFrom(objects: Objects, advertised: ReadonlySet<string>): Promise<IsThere> {
  const reached = new Set(advertised);
  for (const id of reached) {
    if ((await objects.find(id))?.type !== "commit") continue;
    for (const parent of (await objects.readCommit(id)).parents) reached.add(parent);
  }
  return async (id) => reached.has(id);
}

/** The objects of the commits that the remote lacks. */
async function outgoing(objects: Objects, tip: string, isThere: IsThere): Promise<Outgoing[]> {
  const found: Outgoing[] = [];
  const [newTrees, oldTrees]: [string[], string[]] = [[], []];
  const commits = new Set([tip]);
  for (const id of commits) {
    const { tree, parents } = await objects.readCommit(id);
    if (await isThere(id)) oldTrees.push(tree);
    else {
      found.push({ type: "commit", id });
      newTrees.push(tree);
      for (const parent of parents) commits.add(parent);
    }
  }
  if (found.length === 0) return found;

  const seen = new Set<string>();
  async function visit(id: string, base: string | undefined, into: Outgoing[]) {
    if (seen.has(id)) return;
    seen.add(id);
    into.push({ type: "tree", id, base });
    const earlier = base ? await objects.readTree(base) : NO_ENTRIES;
    for (const [name, { mode, id: child }] of await objects.readTree(id)) {
      const was = earlier.get(name)?.mode === mode ? earlier.get(name)?.id : undefined;
      if (mode === FOLDER) await visit(child, was, into);
      else if (mode !== "160000" && !seen.has(child)) into.push({ type: "blob", id: child, base: was });
      seen.add(child);
    }
  }
  for (const tree of oldTrees) await visit(tree, undefined, []);
  for (const tree of newTrees) await visit(tree, oldTrees[0], found);
  return found;
}
