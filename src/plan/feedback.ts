import { digest, markOf } from "../text/digest.ts";
import type { Feedback, PlanTarget } from "./types.ts";

type Request = Pick<Feedback, "id" | "text">;

/** All of a target's feedback, with an id or without. */
export function feedbackOf({ feedback = [], feedbackById = [] }: Pick<PlanTarget, "feedback" | "feedbackById">) {
  return [...feedback.map((text): Request => ({ text })), ...feedbackById];
}

/** Feedback that has an id is known again by that alone, whatever becomes of its text. */
export function feedbackMark({ id, text }: Request): string {
  return id === undefined ? markOf(text) : markOfId(id);
}

export const commentId = (id: string) => `comment:${id}`;

/** A check that is run again on the same commit is the same piece of feedback. */
export const checkId = (name: string, commit: string) => `check:${commit}:${name}`;

export function checkIn(id = ""): { commit: string; name: string } | undefined {
  const [, commit, name = ""] = /^check:([\da-f]{40,64}):(.*)$/s.exec(id) ?? [];
  return commit ? { commit, name } : undefined;
}

/** How all the marks of one check start, so that its tries can be counted from the marks alone. */
export const checkPrefix = (name: string) => `check-${digest(name, 8)}-`;

/** Trailers and pull requests hold these, so they never change. */
export function markOfId(id: string): string {
  const check = checkIn(id);
  return check ? checkPrefix(check.name) + check.commit.slice(0, 12) : `id-${digest(id, 16)}`;
}
