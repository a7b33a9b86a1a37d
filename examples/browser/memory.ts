// What survives a reload. It holds the token, so it is kept for this tab alone and goes when the tab is closed.
const KEY = "everyline-example";

interface Memory {
  /** By each field's name. */
  fields: Record<string, string>;
  /** Each box that the person has ticked or cleared, by its site, repository, list and branch. */
  ticks: Record<string, boolean>;
  connected: boolean;
}

export function recall(): Memory {
  return { fields: {}, ticks: {}, connected: false, ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}") };
}

export function remember(changes: Partial<Memory>) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...recall(), ...changes }));
}
