import picomatch from "picomatch/posix.js";
import * as z from "zod";
import type { BranchRules } from "../../../ports/git-host.ts";
import { type Api, refPath } from "../rest/api.ts";

const Protection = z.object({ rule_name: z.string(), enable_push: z.boolean(), require_signed_commits: z.boolean() });
const Branch = z.object({ protected: z.boolean(), user_can_push: z.boolean() });

/** Gitea shows its rules only to the repository's admins. Others learn only whether they may push a branch that exists. */
export async function branchRules(api: Api, branch: string): Promise<BranchRules> {
  const rules = await api.optional((api) => api.get(z.array(Protection), "/branch_protections"));
  // They come in the order of their priority, and only the first that matches counts.
  const rule = rules?.find(({ rule_name }) => covers(rule_name, branch));
  const existing = await api.optional((api) => api.get(Branch, `/branches/${refPath(branch)}`));
  const blocked = existing ? existing.protected && !existing.user_can_push : rule?.enable_push === false;
  return {
    signatures: rule?.require_signed_commits || undefined,
    protectedBy: blocked ? (rule?.rule_name ?? branch) : undefined,
  };
}

export function covers(pattern: string, branch: string): boolean {
  if (!/[*?[{\\]/.test(pattern)) return pattern.toLowerCase() === branch.toLowerCase();
  // In Gitea's patterns `**` crosses slashes wherever it stands, and in picomatch's only as a whole segment.
  const glob = pattern.replace(/\*{2,}/g, "{*,*/**/*}");
  return picomatch(glob, { dot: true, nonegate: true, noextglob: true })(branch);
}
