import type { GitHost } from "../ports/git-host.ts";
import { head } from "../text/plain.ts";

export type TextLimits = NonNullable<GitHost["limits"]>;

export function limitsOf(host: GitHost): TextLimits {
  return host.limits ?? { title: 255, body: 65_536 };
}

/**
 * The fullest rendering that is at most `limit` long. `render` cuts its long parts to `room` before it marks them up,
 * so no cut falls inside a fence or a table.
 */
export function fit(limit: number, render: (room: number) => string): string {
  let best = render(Math.max(limit, 0));
  if (best.length <= limit) return best;
  best = render(0);
  for (let low = 0, high = limit; high - low > 1; ) {
    const room = (low + high) >> 1;
    const text = render(room);
    if (text.length <= limit) [best, low] = [text, room];
    else high = room;
  }
  return limit > 0 ? head(best, limit) : "";
}
