import type { Secret } from "./secretlint.ts";

/** The scanner is loaded on first use, so that a program that only plans never pays for it. */
export async function findSecrets(text: string, path = "text"): Promise<Secret[]> {
  return text ? (await import("./secretlint.ts")).lint(text, path) : [];
}
