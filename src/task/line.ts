import type { Line } from "./types.ts";

export function lineOf({ repository, branch }: Line): Line {
  return { repository, branch };
}

export function nameOf({ repository, branch }: Line): string {
  return `${branch} in ${repository}`;
}
