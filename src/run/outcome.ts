import type { EverylineError } from "../errors.ts";
import type { PullRequest } from "../ports/git-host.ts";
import { type Connection, safeError } from "./connection.ts";
import type { TargetCode, TargetError, TargetOutcome, TargetReport } from "./report.ts";

/** A target's result while the run is under way. */
export type Outcome = TargetOutcome &
  Partial<Pick<TargetReport, "createdFrom" | "gates" | "warnings">> & {
    /** Set on an untouched line where `reproduce` passes. */
    unaffected?: boolean;
    /** The commit that the pull request's evidence is for, where the branch has moved on from it. */
    staleEvidence?: string;
    /** Set where the remote changed under the attempt, so that another look may give a better result. */
    outrun?: boolean;
  };

/** By the target's directory, which is unique in a plan. */
export type Outcomes = Map<string, Outcome>;

export function failed(code: TargetCode, message: string, pullRequest?: PullRequest): Outcome & { status: "failed" } {
  return { status: "failed", error: { code, message, retryable: false }, ...(pullRequest && { pullRequest }) };
}

/** One target's error from something that was thrown while doing the step that `code` names. */
export async function targetError(connection: Connection, code: TargetCode, thrown: unknown): Promise<TargetError> {
  return errorOf(code, await safeError(connection, thrown));
}

export function errorOf(code: TargetCode, { code: cause, message, retryable }: EverylineError): TargetError {
  return { code: cause === "cancelled" || cause === "shell-failed" ? cause : code, message, retryable };
}

export function outrunIn(outcomes: Outcomes) {
  return [...outcomes.values()].flatMap((outcome) => (outcome.status === "failed" && outcome.outrun ? outcome : []));
}

export async function crashed(connection: Connection, code: TargetCode, thrown: unknown): Promise<Outcome> {
  return { status: "failed", error: await targetError(connection, code, thrown) };
}
