/** Every patch is written the same way whatever the operator's settings, so that patch ids can be compared. */
export const PATCH = [
  ...["--patch", "--full-index", "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--no-renames"],
  ...["--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
];
