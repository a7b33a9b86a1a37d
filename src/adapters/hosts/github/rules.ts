import * as z from "zod";
import type { BranchRules } from "../../../ports/git-host.ts";
import { type Api, refPath } from "../rest/api.ts";
import { literally } from "../rest/patterns.ts";

const Pattern = z.object({ operator: z.string(), pattern: z.string(), negate: z.boolean() }).partial();
const Rule = z.object({ type: z.string(), ruleset_id: z.number().optional(), parameters: Pattern.optional() });
const Ruleset = z.object({ name: z.string(), current_user_can_bypass: z.string().optional() });

const SUBJECTS: Record<string, NonNullable<BranchRules["patterns"]>[number]["subject"]> = {
  commit_author_email_pattern: "author-email",
  committer_email_pattern: "committer-email",
  branch_name_pattern: "branch",
  commit_message_pattern: "message",
};

/** Reads rulesets. The older branch protection is shown only to admins, and only for a branch that exists. */
export async function branchRules(api: Api, branch: string): Promise<BranchRules> {
  const rules = await bindingRules(api, branch);
  const exists = () => api.optional((api) => api.get(z.object({}), `/git/ref/heads/${refPath(branch)}`));
  const creation = rules.find(({ type }) => type === "creation");
  const blocking =
    rules.find(({ type }) => type === "update" || type === "pull_request") ??
    (creation && !(await exists()) ? creation : undefined);
  const patterns = rules.flatMap(({ type, parameters = {} }) => {
    const subject = SUBJECTS[type];
    return subject ? { subject, regex: regexOf(parameters), negate: parameters.negate } : [];
  });
  return {
    signatures: rules.some(({ type }) => type === "required_signatures") || undefined,
    protectedBy: blocking?.ruleset,
    patterns: patterns.length > 0 ? patterns : undefined,
  };
}

/** GitHub lists a rule even to those who may bypass it, so each ruleset is asked whether it binds this token. */
async function bindingRules(api: Api, branch: string) {
  const rules = (await api.optional((api) => api.all(Rule, `/rules/branches/${encodeURIComponent(branch)}`))) ?? [];
  const binding = [];
  for (const id of new Set(rules.map((rule) => rule.ruleset_id))) {
    const ruleset = await api.optional((api) => api.get(Ruleset, `/rulesets/${id}`));
    if (!ruleset || !["never", "pull_requests_only"].includes(ruleset.current_user_can_bypass ?? "")) continue;
    binding.push(...rules.filter((rule) => rule.ruleset_id === id).map((rule) => ({ ...rule, ruleset: ruleset.name })));
  }
  return binding;
}

function regexOf({ operator, pattern = "" }: z.infer<typeof Pattern>): string {
  if (operator === "regex") return pattern;
  return `${operator === "starts_with" ? "^" : ""}${literally(pattern)}${operator === "ends_with" ? "$" : ""}`;
}
