import { checkId } from "../commit-object.ts";
import type { Primitives } from "../engine.ts";
import type { Repository } from "../program/repository.ts";

/** What the search for the nearest tag asks of the store. */
export function tagSearch({ git }: Repository): Pick<Primitives, "holds" | "ancestry"> {
  async function linesOf(args: string[], ids: readonly string[]): Promise<string[][]> {
    const input = ids.map((id) => `${checkId(id)}\n`).join("");
    const lines = ids.length > 0 ? String(await git(args, { input })).split("\n") : [];
    return lines.slice(0, -1).map((line) => line.split(" "));
  }
  return {
    async holds(ids) {
      const found = await linesOf(["cat-file", "--batch-check", "--buffer"], ids);
      return new Set(found.flatMap(([id = "", type]) => (type === "missing" ? [] : id)));
    },
    async ancestry(tips) {
      const commits = await linesOf(["rev-list", "--parents", "--stdin"], tips);
      return new Map(commits.map(([id = "", ...parents]) => [id, parents]));
    },
  };
}
