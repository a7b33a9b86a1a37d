import type { FileChange, FileDates, FolderInspector } from "../ports/git-engine.ts";

/** What is known of the files that a process, left running by the agent, writes in its folder. */
export interface Litter {
  /** The files that it keeps writing. */
  live: string[];
  /** The files that it made and has removed again. */
  gone: string[];
  /** The files that were taken for the agent's, as they were then. */
  settled: ReadonlyMap<string, FileDates>;
}

const LIKELY_LITTER = /(^|[/._-])(logs?|out|te?mp|pid|swp|watch(er)?|heartbeat)([/._-]|\d|$)|~$/i;
const LOG = /\.(log|out)$/;
/** In milliseconds. */
const WATCH = { total: 1500, step: 50, writtenAgainAfter: 20 };

export const NO_LITTER: Litter = { live: [], gone: [], settled: new Map() };

const isSame = (a?: FileDates, b?: FileDates) => a?.changed === b?.changed && a?.size === b?.size;

/**
 * No turn is running, so a file that changes or vanishes now is not the agent's. Watching takes time, and so it is
 * only done where a file's name, its dates or an earlier find give a reason.
 */
export async function findLitter(
  inspector: FolderInspector,
  change: readonly FileChange[],
  known: Litter,
): Promise<Litter> {
  const isCandidate = ({ path, before, after }: FileChange) => after && (!before || /\.log$/.test(path));
  const paths = change.filter(isCandidate).map(({ path }) => path);
  const { present, gone } = await look(inspector, paths);
  for (const path of known.live) present.delete(path);
  const isRestless = known.live.length + known.gone.length + gone.length > 0;
  const unsettled = [...present].filter(([path, now]) => !isSame(known.settled.get(path), now));
  const isOdd = ([path, { created, changed }]: [string, FileDates]) =>
    LIKELY_LITTER.test(path) || changed - created > WATCH.writtenAgainAfter;
  const suspects = isRestless || unsettled.some(isOdd) ? unsettled : [];
  // A name that is in use again is judged anew.
  const stillGone = known.gone.filter((path) => !present.has(path));
  return watch(inspector, new Map(suspects), { live: known.live, gone: [...stillGone, ...gone], settled: present });
}

/** Adds the files that have changed or vanished since the last capture, while no turn was running. */
export async function litterBetweenTurns(inspector: FolderInspector, known: Litter): Promise<Litter> {
  const { present, gone } = await look(inspector, [...known.settled.keys()]);
  const changed = [...present].filter(([path, now]) => !isSame(known.settled.get(path), now));
  const logs = changed.map(([path]) => path).filter((path) => LOG.test(path));
  const suspects = new Map(changed.filter(([path]) => !logs.includes(path)));
  return watch(inspector, suspects, {
    live: [...known.live, ...logs],
    gone: [...known.gone, ...gone],
    settled: present,
  });
}

/** Adds the logs that have grown during a review, which may take far longer than the time between two turns. */
export async function litterAfterReview(inspector: FolderInspector, known: Litter): Promise<Litter> {
  const { present } = await look(
    inspector,
    [...known.settled.keys()].filter((path) => LOG.test(path)),
  );
  const grown = [...present].filter(([path, { size }]) => size > (known.settled.get(path)?.size ?? size));
  return { ...known, live: [...known.live, ...grown.map(([path]) => path)] };
}

async function look(inspector: FolderInspector, paths: readonly string[]) {
  const dates = await Promise.all(paths.map((path) => inspector.dates(path)));
  const present = new Map(paths.flatMap((path, i) => (dates[i] ? [[path, dates[i]] as const] : [])));
  return { present, gone: paths.filter((path) => !present.has(path)) };
}

async function watch(inspector: FolderInspector, suspects: ReadonlyMap<string, FileDates>, known: Litter) {
  const [live, gone] = [new Set(known.live), new Set(known.gone)];
  const changedOnce = new Set<string>();
  let watched = suspects;
  for (let waited = 0; watched.size > 0 && waited < WATCH.total; waited += WATCH.step) {
    await new Promise((resolve) => setTimeout(resolve, WATCH.step));
    const now = await look(inspector, [...watched.keys()]);
    for (const path of now.gone) gone.add(path);
    for (const [path, dates] of now.present) {
      if (isSame(watched.get(path), dates)) continue;
      // One write may be a formatter's, to a file that the agent has just saved.
      (changedOnce.has(path) || LOG.test(path) ? live : changedOnce).add(path);
    }
    watched = new Map([...now.present].filter(([path]) => !live.has(path)));
  }
  const settled = new Map([...known.settled].filter(([path]) => !live.has(path) && !gone.has(path)));
  return { live: [...live], gone: [...gone], settled };
}
