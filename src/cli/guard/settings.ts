import { parseArgs } from "node:util";
import { defaultGuardAges, type GuardAges } from "../../crew/guard/decide-tool-use.ts";
import { resolveFolder } from "./state.ts";

export interface GuardSettings {
  state: string;
  notes: string;
  ages: GuardAges;
}

const AGE = /^(?:(\d*\.?\d+) ?(?:h|hrs?|hours?|$))? ?(?:(\d*\.?\d+) ?(?:m|mins?|minutes?))?$/i;

/** Relative folders start at `projectDir`: Claude Code runs a hook wherever the agent last went with `cd`. */
export function parseSettings(args: string[], projectDir?: string): GuardSettings {
  const option = { type: "string" } as const;
  const { values } = parseArgs({
    args,
    options: { state: option, notes: option, "reread-after": option, "stop-after": option },
  });

  const folder = (name: "state" | "notes") => {
    const value = values[name];
    if (!value?.trim()) throw new Error(`--${name} DIR is missing.`);
    return resolveFolder(value, projectDir);
  };
  const age = (name: keyof GuardAges) => {
    const value = values[`${name}-after`]?.trim();
    if (value === undefined) return defaultGuardAges[name];
    const [matched, hours = 0, minutes = 0] = AGE.exec(value) ?? [];
    if (!matched) throw new Error(`--${name}-after takes an age such as 8h, 90m or 7h30m, not "${value}".`);
    return Math.round((Number(hours) * 60 + Number(minutes)) * 60_000);
  };
  return { state: folder("state"), notes: folder("notes"), ages: { reread: age("reread"), stop: age("stop") } };
}
