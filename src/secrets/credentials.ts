import { countsAsCredential } from "../input/credentials.ts";

/** What stands in a secret's place, in every text that everyline shows or stores. */
export const MASK = "[secret]";

export type Mask = (text: string) => string;

/**
 * The values that count as credentials, each as it is spelt in plain text, in JSON and in a URL. The longest come
 * first, so that one which starts with another is masked whole.
 */
export function credentialsAmong(values: Iterable<string>): string[] {
  const spellings = [...values]
    .filter(countsAsCredential)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), urlEncoded(value)]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

/** Replaces each of the values. Pass what `credentialsAmong` gave. */
export function maskOf(values: readonly string[]): Mask {
  return (text) => values.reduce((masked, value) => masked.replaceAll(value, MASK), text);
}

function urlEncoded(value: string): string {
  // Half of a surrogate pair has no URL spelling, and would make the encoder throw.
  return encodeURIComponent(value.replace(/\p{Surrogate}/gu, "\ufffd"));
}
