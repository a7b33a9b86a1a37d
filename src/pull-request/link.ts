/** A Markdown link. A pull request that is a local file gets none, since its address is a path on this machine. */
export function linkTo(text: string, url: string): string {
  if (url.startsWith("file:")) return text;
  return `[${text}](${url.replace(/[\s()<>\\]/g, (c) => `%${c.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}

export function pullRequestName(id: string): string {
  return `pull request${/^\d+$/.test(id) ? ` ${id}` : ""}`;
}
