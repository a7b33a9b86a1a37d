import * as z from "zod";
import type { BranchRules } from "../../../ports/git-host.ts";
import type { Api } from "../rest/api.ts";
import { literally } from "../rest/patterns.ts";
import { readSelf, roleOf } from "./people.ts";

const [regex, flag, id] = [z.string().nullish(), z.boolean().nullish(), z.number().nullish()];
const PushRule = z.object({
  reject_unsigned_commits: flag,
  reject_non_dco_commits: flag,
  commit_committer_check: flag,
  author_email_regex: regex,
  branch_name_regex: regex,
  commit_message_regex: regex,
  commit_message_negative_regex: regex,
});
const Grant = z.object({ access_level: id, user_id: id, group_id: id, deploy_key_id: id });
const Protection = z.object({ name: z.string(), push_access_levels: z.array(Grant) });

const SIGN_OFF = "Signed-off-by:.+<.+@.+>";

/** In GitLab's rules for a message, `^` and `$` match at each line. */
const perLine = (regex?: string | null) => regex && `(?m)${regex}`;

export async function branchRules(api: Api, branch: string): Promise<BranchRules> {
  // The free tier has no push rules, and a role may be too low to see them.
  const rule = await api.optional((api) => api.get(PushRule.nullable(), "/push_rule"));
  const patterns = (
    [
      // Despite its name, GitLab holds the committer to it too.
      { subject: "author-email", regex: rule?.author_email_regex },
      { subject: "committer-email", regex: rule?.author_email_regex },
      { subject: "branch", regex: rule?.branch_name_regex },
      { subject: "message", regex: perLine(rule?.commit_message_regex) },
      { subject: "message", regex: perLine(rule?.commit_message_negative_regex), negate: true },
      { subject: "message", regex: rule?.reject_non_dco_commits && SIGN_OFF },
    ] as const
  ).flatMap(({ regex, ...rest }) => (regex ? { ...rest, regex } : []));
  return {
    signatures: rule?.reject_unsigned_commits || undefined,
    ownCommitter: rule?.commit_committer_check || undefined,
    protectedBy: await api.optional((api) => blockingPattern(api, branch)),
    patterns: patterns.length > 0 ? patterns : undefined,
  };
}

async function blockingPattern(api: Api, branch: string): Promise<string | undefined> {
  // A wildcard crosses slashes, so `*-stable` also catches `everyline/fix/17-0-stable`.
  const covers = (pattern: string) => new RegExp(`^${pattern.split("*").map(literally).join(".*")}$`).test(branch);
  const matching = (await api.all(Protection, "/protected_branches")).filter(({ name }) => covers(name));
  if (matching.length === 0) return undefined;
  const self = await readSelf(api);
  const role = await roleOf(api, self);
  if (role === undefined || self.is_admin) return undefined;
  const mayAllow = ({ access_level: level, user_id, group_id, deploy_key_id }: z.infer<typeof Grant>) => {
    if (user_id) return user_id === self.id;
    // Whether the account is in a group is not asked, so a group's grant may be its own.
    return Boolean(group_id || (!deploy_key_id && level && role >= level));
  };
  // Of several rules that match, the most permissive counts.
  return matching.some((rule) => rule.push_access_levels.some(mayAllow)) ? undefined : matching[0]?.name;
}
