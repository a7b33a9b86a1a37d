/** A card, with what its scripted agent will write: one function, and a test of it. */
export interface Job {
  id: string;
  title: string;
  code: string;
  /** A call and its result. */
  example: [string, unknown];
  /** The card whose function this one calls. */
  uses?: string;
  note?: { kind: "assumption" | "park"; text: string };
}

/** What the person says in the morning, about the card that the night leaves parked. */
export const answer = { card: "price", text: "Prices include tax, so show them as they are." };

export const backlog: Job[] = [
  {
    id: "words",
    title: "Split text into words",
    code: "(s) => s.split(/\\W+/).filter(Boolean)",
    example: ['"a, b"', ["a", "b"]],
  },
  {
    id: "slug",
    title: "Make a slug of the words",
    code: '(s) => words(s).join("-").toLowerCase()',
    example: ['"A b"', "a-b"],
    uses: "words",
  },
  {
    id: "anchor",
    title: "Make an anchor of the slug",
    code: '(s) => "#" + slug(s)',
    example: ['"A b"', "#a-b"],
    uses: "slug",
  },
  { id: "clamp", title: "Clamp a number", code: "(n, a, b) => Math.min(b, Math.max(a, n))", example: ["9, 1, 5", 5] },
  { id: "unique", title: "Drop repeated items", code: "(list) => [...new Set(list)]", example: ["[1, 1, 2]", [1, 2]] },
  { id: "sum", title: "Add up a list", code: "(list) => list.reduce((a, b) => a + b, 0)", example: ["[1, 2]", 3] },
  { id: "range", title: "Count up to a number", code: "(n) => [...Array(n).keys()]", example: ["3", [0, 1, 2]] },
  { id: "last", title: "Give a list's last item", code: "(list) => list.at(-1)", example: ["[1, 2]", 2] },
  { id: "compact", title: "Drop empty items", code: "(list) => list.filter(Boolean)", example: ["[0, 1]", [1]] },
  { id: "lines", title: "Split text into lines", code: "(s) => s.split(/\\r?\\n/)", example: ['"a\\nb"', ["a", "b"]] },
  {
    id: "day",
    title: "Give a time's date",
    code: "(ms) => new Date(ms).toISOString().slice(0, 10)",
    example: ["0", "1970-01-01"],
    note: { kind: "assumption", text: "The card names no time zone, so dates are in UTC." },
  },
  {
    id: "price",
    title: "Format a price",
    code: "(cents) => (cents / 100).toFixed(2)",
    example: ["150", "1.50"],
    note: { kind: "park", text: "Whether prices include tax is a business decision, and the card does not say." },
  },
];

export function filesFor({ id, code, example: [call, result], uses }: Job): Record<string, string> {
  return {
    [`src/${id}.mjs`]: `${uses ? `import { ${uses} } from "./${uses}.mjs";\n` : ""}export const ${id} = ${code};\n`,
    [`test/${id}.mjs`]:
      `import assert from "node:assert/strict";\nimport { ${id} } from "../src/${id}.mjs";\n` +
      `assert.deepEqual(${id}(${call}), ${JSON.stringify(result)});\n`,
  };
}

export function cardFor({ id, title, example: [call, result], uses }: Job) {
  const spec = `Export ${id} from src/${id}.mjs, so that ${id}(${call}) is ${JSON.stringify(result)}.`;
  return { id, title, spec, repository: "acme/tools", ...(uses && { after: [uses] }) };
}
