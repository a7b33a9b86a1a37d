/** An edit that a commit cannot hold, or must not. The agent is sent back to repair it. */
export interface Problem {
  code:
    | "submodule-edited"
    | "nested-repository"
    | "lfs-file-edited"
    | "encrypted-file-edited"
    | "wrong-branch"
    | "change-missing"
    | "git-failed";
  message: string;
}

const PATHS_NAMED = 10;

export function named(paths: readonly string[]): string {
  const more = paths.length - PATHS_NAMED;
  return paths.slice(0, PATHS_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
