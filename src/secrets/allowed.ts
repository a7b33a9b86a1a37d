import type { Plan } from "../plan/types.ts";
import type { Secret } from "./secretlint.ts";

/** A secret as any file would spell it. The scanner takes in the quote after a URL, and a key's line endings. */
export function bare(value: string): string {
  return value.replaceAll("\r", "").replace(/["'`][\s"'`,;)\]}>]{0,20}$/, "");
}

/** Whether the settings list this very secret. They cannot allow one of the run's own credentials. */
export function isListed({ value, own }: Secret, values: readonly string[] = []): boolean {
  return !own && values.some((listed) => listed.includes(bare(value)));
}

/** The values that every target allows, and that may therefore stand in the text that goes to all of them. */
export function allowedEverywhere({ targets }: Pick<Plan, "targets">): string[] {
  const [first = [], ...others] = targets.map(({ policy }) => policy.allowSecrets?.values ?? []);
  return first.filter((value) => others.every((values) => values.includes(value)));
}
