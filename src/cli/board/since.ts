import { InvalidArgumentError } from "commander";
import { duration } from "./verb.ts";

const TIME_OF_DAY = /^(\d{1,2})(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?$/i;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const DAYS = /^(\d+) ?d(?:ays?)?$/i;

/** The time that `--since` names: a while ago, the last time that the clock showed this, or a date. Local by default. */
export function sinceTime(typed: string, now = new Date()): Date {
  const text = typed.trim().replace(/ ago$/i, "");
  const time = timeOfDay(text, now) ?? date(text) ?? ago(text, now);
  if (time && !Number.isNaN(time.getTime())) return time;
  throw new InvalidArgumentError("Give a time such as 12h, 2d, 22:00, 2026-03-01 or 2026-03-01T22:00Z.");
}

function timeOfDay(text: string, now: Date): Date | undefined {
  const [, hours, minutes, half] = TIME_OF_DAY.exec(text) ?? [];
  if ((!minutes && !half) || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const on = (day: number) => new Date(now.getFullYear(), now.getMonth(), day, hour, Number(minutes ?? 0));
  return on(now.getDate()) <= now ? on(now.getDate()) : on(now.getDate() - 1);
}

function date(text: string): Date | undefined {
  const [, day, time = "00:00", zone = ""] = DATE.exec(text) ?? [];
  // Date would take the 30th of February for a day in March.
  return day && new Date(day).toJSON()?.startsWith(day) ? new Date(`${day}T${time}${zone.toUpperCase()}`) : undefined;
}

function ago(text: string, now: Date): Date | undefined {
  const days = DAYS.exec(text)?.[1];
  try {
    return new Date(now.getTime() - (days ? Number(days) * 86_400_000 : duration(text)));
  } catch {
    return undefined;
  }
}
