/** A branch beside which git cannot make `name`, as it cannot keep both `a` and `a/b`. */
export function blockingBranch(name: string, branches: Iterable<string>): string | undefined {
  return [...branches].find((other) => name.startsWith(`${other}/`) || other.startsWith(`${name}/`));
}

export function describeBlock(
  target: { repository: string; workBranch: string; fork?: string },
  blockedBy: string,
): string {
  const cause = `git cannot keep it beside the branch ${blockedBy}`;
  return `${target.workBranch} cannot be made in ${target.fork ?? target.repository}: ${cause}. Rename or delete that branch, or set \`workBranch\`.`;
}
