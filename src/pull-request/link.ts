export function linkTo(text: string, url: string): string {
  return `[${text}](${url.replace(/[\s()<>\\]/g, (c) => `%${c.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}

export function pullRequestName(id: string): string {
  return `pull request${/^\d+$/.test(id) ? ` ${id}` : ""}`;
}
