/** A regular expression that matches this text, in RE2 and in JavaScript. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
