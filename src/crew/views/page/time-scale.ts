const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const TICK_STEPS = [SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit));
const MAX_TICKS = 6;
const MAX_FOLDS = 3;
/** The width of a fold, as a share of the time that is not folded. */
const FOLD = 0.09;

export interface Stretch {
  from: number;
  to: number;
}

export interface TimeScale {
  /** From 0 at the first time to 1 at the last. */
  place(time: number): number;
  folds: Stretch[];
  /** Round times outside the folds. */
  ticks: number[];
  showsSeconds: boolean;
}

/** An axis for these times. A gap that is longer than all shorter ones together would squeeze them, and is folded. */
export function timeScale(times: readonly number[]): TimeScale {
  const sorted = [...new Set(times)].sort((a, b) => a - b);
  const [first = 0, last = 0] = [sorted[0], sorted.at(-1)];
  const length = ({ from, to }: Stretch) => to - from;
  const gaps = sorted.slice(1).map((to, i) => ({ from: sorted[i] as number, to }));
  const longest = gaps.sort((a, b) => length(b) - length(a)).slice(0, Math.min(MAX_FOLDS, gaps.length >> 2));
  const without = (folds: readonly Stretch[]) => folds.reduce((rest, fold) => rest - length(fold), last - first);
  const folded = longest.findLastIndex((gap, i) => length(gap) > Math.max(MINUTE, without(longest.slice(0, i + 1))));
  const folds = longest.slice(0, folded + 1).sort((a, b) => a.from - b.from);

  const shown = Math.max(without(folds), 1);
  const place = (time: number) => {
    const bounded = Math.min(Math.max(time, first), last);
    const passed = (fold: Stretch) => Math.min(Math.max((bounded - fold.from) / length(fold), 0), 1);
    const saved = folds.reduce((sum, fold) => sum + passed(fold) * (length(fold) - shown * FOLD), 0);
    return (bounded - first - saved) / (shown * (1 + FOLD * folds.length));
  };

  const step = TICK_STEPS.find((step) => shown / step <= MAX_TICKS) ?? Math.ceil(shown / MAX_TICKS / HOUR) * HOUR;
  const ticks = [first, ...folds.map(({ to }) => to)].flatMap((from, i) => {
    const [start, end] = [Math.ceil(from / step), Math.floor((folds[i]?.from ?? last) / step)];
    return Array.from({ length: end - start + 1 }, (_, n) => (start + n) * step);
  });
  return { place, folds, ticks, showsSeconds: step < MINUTE };
}
