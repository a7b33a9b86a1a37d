const KiB = 1024;

/** Stored tasks and plans are read under these too, so a limit may rise but never fall. Text is in bytes of UTF-8. */
export const LIMITS = {
  targets: 100,
  references: 20,
  /** The commits of a source. */
  commits: 250,
  /** The entries of any other list in a task: labels, reviewers, a target's feedback. */
  entries: 100,
  /** The entries of a list in a repository's settings. */
  settingsEntries: 1000,
  title: 4 * KiB,
  spec: 256 * KiB,
  /** One allowed secret, which may be a private key. */
  secret: 16 * KiB,
  command: 32 * KiB,
  /** All of one plan's feedback together. */
  feedback: 256 * KiB,
  hostInstructions: 256 * KiB,
  instructions: 8 * KiB * KiB,
} as const;
