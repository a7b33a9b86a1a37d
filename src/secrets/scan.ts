import { MASK } from "./credentials.ts";
import type { Secret } from "./secretlint.ts";

/** The scanner is loaded on first use, so that a program that only plans never pays for it. */
export async function findSecrets(text: string, path = "text"): Promise<Secret[]> {
  return text ? (await import("./secretlint.ts")).lint(text, path) : [];
}

export async function maskSecrets(text: string): Promise<string> {
  return (await findSecrets(text)).reduce((masked, { value }) => masked.replaceAll(value, MASK), text);
}
