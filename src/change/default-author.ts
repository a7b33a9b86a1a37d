import type { Author } from "../ports/git-engine.ts";

export const DEFAULT_AUTHOR: Author = { name: "everyline", email: "everyline@localhost" };
