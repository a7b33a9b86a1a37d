import type { CardState } from "../../board/state.ts";
import { type Content, html, type Markup } from "./html.ts";

/** In the order in which the page lists them. */
export const STATE_NAMES: Record<CardState, string> = {
  parked: "Parked",
  published: "In review",
  verified: "Verified",
  verifying: "Being verified",
  "handed-in": "Handed in",
  claimed: "Being worked on",
  open: "Open",
  merged: "Merged",
  closed: "Closed",
};

export const cardHref = (id: string) => `#card-${encodeURIComponent(id)}`;

export const cardLink = (id: string) => html`<a class="id" href="${cardHref(id)}">${id}</a>`;

/** Only a web address becomes a link. A member writes these, and could write `javascript:`. */
export function address(url: string): Markup {
  return /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer">${url}</a>` : html`<code>${url}</code>`;
}

export function commandLine(label: string, command: string): Markup {
  return html`<div class="command"><span>${label}</span><code>${command}</code><button type="button" aria-label="Copy the command: ${label}">Copy</button></div>`;
}

export function section(id: string, title: Content, content: Content): Markup {
  return html`<section id="${id}" aria-labelledby="${id}-title"><h2 id="${id}-title">${title}</h2>${content}</section>`;
}

export const tally = (n: number) => html` <span class="tally">${n}</span>`;

export const percent = (fraction: number) => `${(fraction * 100).toFixed(2)}%`;

export const joined = (parts: readonly Content[], between: string): Content =>
  parts.filter(Boolean).map((part, i) => [i > 0 && between, part]);
