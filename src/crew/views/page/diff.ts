import type { KeptDiff } from "../../board/kept-diff.ts";
import { html, type Markup } from "./html.ts";

const FILE_HEADER = /^--- a\/(.*)\n\+\+\+ b\/\1\n/m;
const HUNK_HEADER = /^@@ -\d+,\d+ \+(\d+),\d+ @@$/;
/** A longer file starts folded, so that it does not bury the others. */
const LONG_FILE = 200;

/** `id` makes the ids of its elements unique in the page. */
export function diffView(id: string, { files, diff, complete }: KeptDiff): Markup {
  const [, ...pieces] = diff.split(FILE_HEADER);
  const paths = pieces.filter((_, i) => i % 2 === 0);
  const views = paths.map((path, i) => fileView(`${id}:${i}`, path, pieces[2 * i + 1] ?? ""));
  const compared = new Set(paths);
  const others = files.filter((file) => file.includes(", mode ") || !compared.has(file.replace(/ \([^(]*\)$/, "")));
  return html`${views}${others.map((file) => html`<p class="file-note"><code>${visible(file)}</code></p>`)}${
    !complete && html`<p class="aside">The change is too large to show whole.</p>`
  }`;
}

function fileView(id: string, path: string, patch: string): Markup {
  const lines = patch.split(/\r?\n/).filter(Boolean);
  const counted = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  let number = 0;
  const rows = lines.map((line) => {
    const start = HUNK_HEADER.exec(line)?.[1];
    if (start) number = Number(start);
    if (line.startsWith("-")) return html`<del>${visible(line)}</del>`;
    if (line.startsWith("+")) return html`<ins data-line="${number++}">${visible(line)}</ins>`;
    if (line.startsWith(" ")) return html`<span data-line="${number++}">${visible(line)}</span>`;
    return html`<span class="hunk">${visible(line)}</span>`;
  });
  return html`<details class="file" id="${id}"${lines.length <= LONG_FILE && html` open`}><summary><code>${visible(path)}</code><span class="added">+${counted("+")}</span><span class="removed">−${counted("-")}</span></summary><pre class="diff">${rows}</pre></details>`;
}

/** Elsewhere such characters are dropped. In a change they are part of what a reviewer must see. */
function visible(text: string): string {
  const code = (character: string) => character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return text.replace(/[^\P{Cc}\t]|\p{Bidi_Control}|[\u2028\u2029]/gu, (character) => `⟨U+${code(character)}⟩`);
}
