import type { GateResult, Verdict } from "./gate.ts";
import type { GateInput } from "./gate-input.ts";

const isProof = ({ gate }: GateResult) => gate === "reproduce" || gate === "tests";

export function isProven(results: readonly GateResult[]): boolean {
  return results.some((result) => isProof(result) && result.status === "passed");
}

/** What proves the change, or why nothing does. It never quotes a command or its output. */
export function proofOf(results: readonly GateResult[]): string {
  const proven = isProven(results);
  const relevant = results.filter((result) => isProof(result) && (!proven || result.status === "passed"));
  return relevant.map(({ summary }) => summary).join(" ");
}

/** Fails an unproven change where the repository requires proof. */
export async function requireProof(
  { target }: GateInput,
  earlier: readonly GateResult[],
): Promise<Verdict | undefined> {
  if (!target.policy.requireProof || isProven(earlier)) return undefined;
  return { status: "failed", code: "not-proven", summary: `This repository requires proof. ${proofOf(earlier)}` };
}
