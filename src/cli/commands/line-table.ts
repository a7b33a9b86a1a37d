import type { Line } from "../../task/types.ts";
import { columns } from "../../text/plain.ts";

/** A row for each line. It names the repository only where there are several. */
export function lineTable<T extends Line>(headings: string[], lines: readonly T[], cells: (line: T) => string[]) {
  const several = new Set(lines.map(({ repository }) => repository)).size > 1;
  const name = ({ repository, branch }: Line) => (several ? `${repository} ${branch}` : branch);
  return columns([["Line", ...headings], ...lines.map((line) => [name(line), ...cells(line)])]);
}
