import type { BoardSettings } from "../../crew/board/events.ts";

/** The settings with what has changed in everyline.yaml since it was last read. All else stays as options set it. */
export function withFile(before: BoardSettings | undefined, file: Partial<BoardSettings>): BoardSettings {
  const [repository, ...others] = file.repositories ?? [];
  const copied = { repository, env: file.env, sandbox: file.sandbox };
  const held = { repository: before?.repositories[0], env: before?.env, sandbox: before?.sandbox };
  const { repository: first, env, sandbox } = withChanges(held, before?.copied, copied) as typeof copied;
  return { ...before, ...file, repositories: [first, ...others], env, sandbox, copied } as BoardSettings;
}

/** `held`, with each field in which `now` differs from `then`. */
function withChanges(held: unknown, then: unknown, now: unknown): unknown {
  if (JSON.stringify(then) === JSON.stringify(now)) return held;
  if (!isFields(held) || !(now === undefined || isFields(now))) return now;
  const keys = Object.keys({ ...held, ...now });
  const fields = keys.map((key) => [key, withChanges(held[key], Object(then)[key], now?.[key])] as const);
  const set = fields.filter(([, value]) => value !== undefined);
  return set.length > 0 ? Object.fromEntries(set) : now;
}

function isFields(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
