import * as z from "zod";

// Gitea's API follows GitHub's in these. It writes null for an empty list, and for a team among reviewers.
export const names = z
  .array(z.object({ name: z.string() }))
  .nullish()
  .transform((list) => (list ?? []).map(({ name }) => name));

export const logins = z
  .array(z.object({ login: z.string() }).nullable())
  .nullish()
  .transform((list) => (list ?? []).flatMap((user) => (user ? [user.login] : [])));

/** A reviewer written `acme/security` is a team. */
export function reviewRequest(reviewer: string) {
  const name = reviewer.slice(reviewer.indexOf("/") + 1);
  return { name, request: name === reviewer ? { reviewers: [name] } : { team_reviewers: [name] } };
}

export function includesName(list: readonly string[], name: string): boolean {
  return list.some((other) => other.toLowerCase() === name.toLowerCase());
}
