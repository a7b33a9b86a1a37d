export type { FileStats, FileSystem } from "../adapters/git/disk.ts";
export { type IsomorphicGitOptions, isomorphicGit } from "../adapters/git/isomorphic/isomorphic-git.ts";
