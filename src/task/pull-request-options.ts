import { fields, flag, list, optional, phrase } from "../input/fields.ts";
import { LIMITS } from "./limits.ts";

const reviewer = phrase.overwrite((name) => name.replace(/^@(?=\w)/, ""));

export const pullRequestOptions = fields({
  draft: optional(flag).describe("Open it as a draft."),
  labels: optional(list(phrase, LIMITS.entries)).describe("Names of labels to put on it."),
  reviewers: optional(list(reviewer, LIMITS.entries)).describe("User names on the git host to ask for a review."),
  assignees: optional(list(reviewer, LIMITS.entries)).describe("User names on the git host to assign it to."),
  milestone: optional(phrase).describe("The title of an open milestone to put it in."),
  autoMerge: optional(flag).describe("Only if the user asked: have the git host merge it once its rules are met."),
});
