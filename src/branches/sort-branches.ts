import { orderBy } from "natural-orderby";

/** A new array in natural order: 3.9 before 3.10, release/2 before release/10. The order given never matters. */
export function sortBranches(names: readonly string[]): string[] {
  // The library reads a whole name as a float, a date or hex where it can, which the "#" in front prevents.
  // It also ties "main" with "Main" and 1.1 with 1.01, and keeps ties as the plain sort left them.
  return orderBy([...names].sort(), (name) => `#${name}`);
}
