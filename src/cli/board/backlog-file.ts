import type { CardInput } from "../../crew/import-cards.ts";
import { EverylineError } from "../../errors.ts";
import { readYamlFile } from "../config/yaml-file.ts";
import { names } from "./verb.ts";

/** The cards in a YAML file: a list, by itself or under `cards`. `importCards` checks what each holds. */
export function readBacklog(path: string): CardInput[] {
  const { value } = readYamlFile(path, path, "invalid-task");
  const cards = String(Object.keys(Object(value))) === "cards" ? Object(value).cards : value;
  if (Array.isArray(cards)) return cards.map(withLists);
  throw new EverylineError("invalid-task", `${path} must hold a list of cards, each starting with "- id:".`);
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
