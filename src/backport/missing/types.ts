export interface MissingInput {
  /** Needed unless the settings have only one repository. */
  repository?: string;
  /** The default is every maintained line but the default branch. */
  lines?: readonly string[];
  /** A tag, a branch or a commit. Only fixes that it does not contain are listed. */
  since?: string;
  /** Fixes that won't be backported: a commit id, whole or its start, or `#7` for a pull request. */
  ignore?: readonly string[];
  /** A regular expression for a fix's subject, in any case. The default finds a first word such as `fix` or `Fixed`. */
  subject?: string;
  /** The labels that make a pull request a fix. The default is `bug` and `security`. */
  labels?: readonly string[];
}

export interface Fix {
  commit: string;
  title: string;
  /** `open` is a backport that is not merged yet. */
  lines: Record<string, "present" | "open" | "missing">;
}

export interface MissingFixes {
  repository: string;
  lines: string[];
  /** Newest first. Without `since`, a fix from before all the lines began is left out. */
  fixes: Fix[];
  /** What could not be looked at, such as labels on a git host that cannot list pull requests. */
  warnings: string[];
}
