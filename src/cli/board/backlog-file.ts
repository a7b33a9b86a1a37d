import { readFileSync } from "node:fs";
import { isScalar, parseDocument, visit } from "yaml";
import type { CardInput } from "../../crew/import-cards.ts";
import { EverylineError, messageOf } from "../../errors.ts";
import { names } from "./verb.ts";

/** The cards in a YAML file: a list, by itself or under `cards`. `importCards` checks what each holds. */
export function readBacklog(path: string): CardInput[] {
  const value = readYaml(path);
  const cards = String(Object.keys(Object(value))) === "cards" ? Object(value).cards : value;
  if (Array.isArray(cards)) return cards.map(withLists);
  throw new EverylineError("invalid-task", `${path} must hold a list of cards, each starting with "- id:".`);
}

export function readText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const cause = error instanceof TypeError ? "It is not UTF-8 text. Save it as UTF-8." : messageOf(error);
    throw new EverylineError("invalid-options", `Cannot read ${path}: ${cause}`);
  }
}

function readYaml(path: string): unknown {
  const document = parseDocument(readText(path).replace(/\r\n?/g, "\n"), { merge: true });
  // A warning is for such a thing as an unknown tag, by which text that starts with "!" would lose its first word.
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw new EverylineError("invalid-task", `${path} is not valid YAML: ${problem.message.trim()}`);
  // No field of a card is a number, and the line 3.10 must not become 3.1.
  visit(document, (_, node) => {
    if (isScalar(node) && typeof node.value === "number") node.value = node.source;
  });
  return document.toJS();
}

/** As on the command line, `after` and `targets` may be plain names. */
function withLists(card: Record<string, unknown> | null): CardInput {
  if (typeof card !== "object" || card === null) return card as never;
  const listOf = (value: unknown) => (typeof value === "string" ? names(value) : value);
  const targets = card.targets === "maintained" ? card.targets : listOf(card.targets);
  const asTarget = (branch: unknown) => (typeof branch === "string" ? { branch } : branch);
  return {
    ...card,
    after: listOf(card.after),
    targets: Array.isArray(targets) ? targets.map(asTarget) : targets,
  } as CardInput;
}
