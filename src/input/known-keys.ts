import { refusal, refuseIfAny } from "./parse.ts";

/** Refuses a misspelt option as `fields` does, but without zod, which the guard and board commands start faster without. */
export function refuseUnknownKeys<T extends object>(options: T, known: readonly (keyof T)[], what: string): void {
  const names = known.join(", ");
  if (typeof options !== "object" || options === null) {
    throw refusal("invalid-options", what, [{ path: [], message: `must be an object; its fields are ${names}` }]);
  }
  const unknown = Object.keys(options).filter((key) => !known.includes(key as keyof T));
  const issues = unknown.map((key) => ({ path: [key], message: `unknown field; the fields are ${names}` }));
  refuseIfAny("invalid-options", what, issues);
}
