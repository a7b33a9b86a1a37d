import { html } from "./html.ts";

export type Times = ReturnType<typeof timesAt>;

/** Writes times for someone who reads them at `now`. The default zone is the machine's. */
export function timesAt(now: number, timeZone?: string) {
  const format = (options: Intl.DateTimeFormatOptions) => {
    const formatter = new Intl.DateTimeFormat("en-GB", { timeZone, ...options });
    return (time: number) => (Number.isNaN(time) ? "" : formatter.format(time));
  };
  const clock = { hour: "2-digit", minute: "2-digit" } as const;
  const day = { day: "numeric", month: "short" } as const;
  const [minute, dated] = [format(clock), format({ ...day, ...clock })];
  /** Within a night, the time of day is enough. */
  const short = (time: number) => (Math.abs(now - time) < 20 * 3_600_000 ? minute(time) : dated(time));
  return {
    now,
    minute,
    short,
    second: format({ ...clock, second: "2-digit" }),
    full: format({ weekday: "short", ...day, year: "numeric", ...clock, timeZoneName: "short" }),
    tag: (iso: string) => html`<time datetime="${iso}" title="${iso}">${short(Date.parse(iso))}</time>`,
  };
}
