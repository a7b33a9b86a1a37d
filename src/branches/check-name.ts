import { notText } from "../input/not-text.ts";

export type NameCheck = { ok: true } | { ok: false; reason: string };

/** A pattern that a name must not match, and what to say when it does. */
export type NameRule = readonly [pattern: RegExp, reason: string];

export const MAX_NAME_LENGTH = 200;

/** What git refuses in any part of a ref, given our alphabet. */
export const REF_RULES: readonly NameRule[] = [
  [/^-/, 'must not start with "-", which reads as an option'],
  [/^\/|\/\/|\/$/, 'must not start or end with "/", or have two in a row'],
  [/\.\./, 'must not contain ".."'],
  [/(?:^|\/)\./, 'must not have a part that starts with "."'],
  [/\.$/, 'must not end with "."'],
  [/\.lock(?:\/|$)/i, 'must not have a part that ends with ".lock"'],
];

/** A commit id, abbreviated or not. Some projects name their lines for a day, such as 20240116. */
export const LIKE_A_COMMIT = /^(?!20\d\d[01]\d[0-3]\d$)[\da-f]{7,64}$/i;

const BRANCH_RULES: readonly NameRule[] = [
  [/[^\w./+@-]/, "may hold only ASCII letters, digits and . _ - / + @"],
  ...REF_RULES,
  [/^\+/, 'must not start with "+", which reads as a forced push'],
  // On a disk that ignores case, "head" opens .git/HEAD.
  [
    /^(?:(?:(?:FETCH|ORIG|MERGE|REBASE|REVERT|BISECT|CHERRY_PICK)_)?HEAD|AUTO_MERGE|@)$/i,
    "is a name that git reserves",
  ],
  [/^(?:refs|heads|tags|remotes)\//i, 'reads as a full ref: give the name alone, as in "main"'],
  [LIKE_A_COMMIT, "reads as a commit id"],
];

export function checkName(name: unknown, rules: readonly NameRule[]): NameCheck {
  if (typeof name !== "string") return { ok: false, reason: notText(name) };
  if (!name) return { ok: false, reason: "must not be blank" };
  if (name.length > MAX_NAME_LENGTH) return { ok: false, reason: `must be at most ${MAX_NAME_LENGTH} characters` };
  const broken = rules.find(([pattern]) => pattern.test(name));
  return broken ? { ok: false, reason: broken[1] } : { ok: true };
}

/**
 * Whether this very text is safe as a branch name in a command or a URL. The rules are a subset of git's.
 * Tasks and settings trim a name before they check it.
 */
export function checkBranchName(name: unknown): NameCheck {
  const check = checkName(name, BRANCH_RULES);
  return check.ok ? check : { ok: false, reason: `a branch name ${check.reason}` };
}
