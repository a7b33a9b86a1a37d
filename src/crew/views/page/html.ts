import { printable } from "../../../text/plain.ts";

/** Markup that `html` has made. Anything else that goes into a page is text. */
export class Markup {
  readonly source: string;
  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** Escapes each value, so that it is safe between tags and in a quoted attribute. A list is joined, and `false` is nothing. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(strings.reduce((source, string, i) => source + sourceOf(values[i - 1]) + string));
}

function sourceOf(value: Content): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(sourceOf).join("");
  if (value === false || value === null || value === undefined) return "";
  return printable(String(value)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
