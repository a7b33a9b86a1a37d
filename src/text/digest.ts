import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** The first `length` hex digits of the text's SHA-256. Names and trailers on remotes hold these, so it never changes. */
export function digest(text: string, length: number): string {
  return bytesToHex(sha256(utf8ToBytes(text))).slice(0, length);
}

/** The mark by which a specification or a piece of feedback is known again. A form may re-save it with CRLF. */
export function markOf(text: string): string {
  return digest(text.replace(/\r\n?/g, "\n").trim(), 16);
}
