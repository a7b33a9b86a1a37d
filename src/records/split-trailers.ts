const TRAILER = /^(?:[a-z\d-]+[ \t]*:(?!\/\/)|\(cherry picked from commit )/i;
const WRITTEN_BY_GIT = /^(?:Signed-off-by: |\(cherry picked from commit )/;

/**
 * Takes the lines of trailers off the end of a trimmed message, so that more can join them. The subject is never one,
 * nor is a line of `prose`, whatever it looks like.
 */
export function splitTrailers(message: string, prose = ""): { body: string; trailers: string[] } {
  const lines = message.split("\n");
  const proseLines = new Set(prose.split("\n"));
  const isBlank = (line = "") => line.trim() === "";
  const endsBlock = (at: number) => at === 0 || isBlank(lines[at]) || proseLines.has(lines[at] as string);

  let end = lines.length;
  let trailers: string[] = [];
  while (end > 1) {
    let start = end;
    while (!endsBlock(start - 1)) start--;
    const block = lines.slice(start, end);
    if (!isTrailerBlock(block)) break;
    trailers = [...block, ...trailers];
    for (end = start; end > 1 && isBlank(lines[end - 1]); ) end--;
  }
  return { body: lines.slice(0, end).join("\n"), trailers };
}

/** Git's rule: all lines are trailers, or a quarter are and git wrote one of them. An indented line continues a value. */
function isTrailerBlock(block: readonly string[]): boolean {
  const lines = block.filter((line, i) => i === 0 || !/^[ \t]/.test(line));
  const share = lines.filter((line) => TRAILER.test(line)).length / lines.length;
  return share === 1 || (share >= 0.25 && lines.some((line) => WRITTEN_BY_GIT.test(line)));
}
