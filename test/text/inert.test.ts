import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { code, codeBlock, inertText, inertTitle, prose, table } from "../../src/text/inert.ts";
import { head, oneLine, printable, tail } from "../../src/text/plain.ts";

const markdown = new MarkdownIt({ html: true, linkify: true });
const pieces = [
  ..."`\\|*_[]()<>&#!@~$:/-+=.1a \n\t\r",
  "```",
  "``",
  "<b>",
  "&amp;",
  "1. ",
  "https://a.bc",
  "www.a.bc",
  "😀",
];
const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 14 }).map((parts) => parts.join(""));
const holds = (check) => fc.assert(fc.property(text, check), { seed: 20_261, numRuns: 3000 });

const visible = (value: string) => value.replace(/[\u200b`\s]/g, "");
const inlines = (source: string) => markdown.parse(source, {}).filter(({ type }) => type === "inline");
const read = (inline) => inline.children.map(({ content }) => content).join("");

test("prose renders as one paragraph of its own text, with nothing but code spans", () => {
  holds((value) => {
    fc.pre(oneLine(value) !== "");
    const tokens = markdown.parse(prose(value), {});
    expect(tokens.map(({ type }) => type)).toEqual(["paragraph_open", "inline", "paragraph_close"]);
    expect(tokens[1].children.filter(({ type }) => type !== "text" && type !== "code_inline")).toEqual([]);
    expect(visible(read(tokens[1]))).toBe(visible(value));
  });
});

test("no text leaves its table cell", () => {
  holds((value) => {
    const cells = inlines(table(["a", "b", "c"], [[prose(value), code(value), "end"]])).slice(3);
    expect(cells.map(read).map(visible)).toEqual([visible(value), visible(value), "end"]);
  });
});

test("no text leaves its code block", () => {
  holds((value) => {
    const [block, ...rest] = markdown.parse(`${codeBlock(value)}\n\nend`, {});
    expect([block.type, rest.length, visible(block.content)]).toEqual(["fence", 3, visible(value)]);
  });
});

test("a cut keeps to its length and splits no character", () => {
  holds((value) => {
    for (let length = 1; length < 8; length++) {
      for (const cut of [head(value, length), tail(value, length)])
        expect(cut.length <= length && cut.isWellFormed()).toBe(true);
    }
  });
});

test.each(["Draft: x", "[Draft] x", "(draft) x", "WIP: x", "[WIP] x", "fixup! x", "squash! x"])(
  "%s makes no draft",
  (title) => {
    expect(inertTitle(title)).toMatch(/^.{1,2}\u200b/);
  },
);

test.each([
  "Closes PROJ-12",
  "fixes !7",
  "FIXED: a/b#1",
  "Reopens #1",
  "Resolves\nGH-4",
  "Implements issue GL-4",
  "Closes [issue:12]",
  "Closes [work_item:a/b/12]",
  "Closing https://example.invalid/a/b/-/issues/incident/12",
  "Fixes https://example.invalid/a, and #12",
  "Everyline-Reviewed-Tree: x",
  "(@team/all)",
  "  /close",
  "/ok-to-test",
  "[ci skip]",
  "Signed-off-by: x",
])("%s is defused", (value) => {
  expect(inertText(value)).toContain("\u200b");
  expect(inertText(value).replaceAll("\u200b", "")).toBe(value);
});

test("every reference in a closing list is broken, and none after it", () => {
  expect(inertText("Closes https://example.invalid/a/b/issues/1, #2 and a/b#3 (#4)").replaceAll("\u200b", "^")).toBe(
    "Closes https://example.invalid/a/b/issues/^1, #^2 and a/b#^3 (#4)",
  );
});

test.each([
  "Fix max (#1234)",
  "A fix (#1234)",
  "see !7, a/b#1 and [issue:2]",
  "Prefixes #1",
  "[pkg@1.x] x",
  "Fix CVE-2022-24999",
  "mail a@example.invalid",
  "/usr/bin/env",
  "#!/bin/sh",
  "Drafting rules",
])("%s is left as it is", (value) => {
  expect(inertTitle(value)).toBe(value);
});

test("terminal sequences and reordering marks are dropped, and lines and joined emoji stay", () => {
  expect(printable("\u001b[1;31ma\u001b]0;title\u0007\r\nb\u202e\u009b\0\t👩‍💻")).toBe("a\nb\t👩‍💻");
});
