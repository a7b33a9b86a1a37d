import * as z from "zod";
import { withDeadline } from "../deadline.ts";
import { EverylineError, messageOf } from "../errors.ts";
import { head, oneLine, printable, tail } from "../text/plain.ts";
import { controlBreak } from "./control-break.ts";
import type { Gate, GateResult, Verdict } from "./gate.ts";
import { reproduce } from "./reproduce.ts";
import { security } from "./security.ts";
import type { Subject, Trial } from "./trial.ts";
import { verify } from "./verify.ts";

/** What the gates found on one tree. They stop at the first failure. */
export interface Judgement {
  results: GateResult[];
  failure?: { code: string; summary: string; detail: string };
}

/** A `Gate` that may ask for more than a host's can. */
export interface TrialGate {
  name: string;
  check(trial: Trial, earlier: readonly GateResult[]): Promise<Verdict | undefined>;
}

export const securityGate: TrialGate = { name: "security", check: security };
export const reproduceGate: TrialGate = { name: "reproduce", check: reproduce };

/** The gates that run the change's code. Security goes before them. */
export const commandGates: readonly TrialGate[] = [
  { name: "verify", check: verify },
  reproduceGate,
  { name: "tests", check: controlBreak },
  {
    name: "proof",
    check: async ({ target }, earlier) =>
      target.policy.requireProof && !isProven(earlier)
        ? { status: "failed", code: "not-proven", summary: `This repository requires proof. ${proofOf(earlier)}` }
        : undefined,
  },
];

export const GATE_NAMES = [securityGate, ...commandGates].map(({ name }) => name).concat("review");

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

export async function judge(
  subject: Subject,
  tree: string,
  gates: readonly TrialGate[],
  onResult?: (result: GateResult) => void,
): Promise<Judgement> {
  const { store, lab, baseTree, startTree, mask } = subject;
  const changes = await store.compare(baseTree, tree);
  const trial: Trial = {
    ...subject,
    tree,
    changes,
    added: startTree === baseTree ? changes : await store.compare(startTree, tree),
    read: async (id) => (await store.readBlobs([id]))[0] ?? new Uint8Array(),
    run: async (command) => (await lab.observe(tree, command)).run,
  };
  let judgement: Judgement = { results: [] };
  for (const gate of gates) {
    const verdict = await gate.check(trial, judgement.results);
    if (!verdict) continue;
    judgement = await withVerdict(judgement, gate.name, verdict, mask);
    onResult?.(judgement.results.at(-1) as GateResult);
    if (judgement.failure) break;
  }
  return judgement;
}

/** Adds a verdict, whose words may be an agent's or quote a file. */
export async function withVerdict(
  { results }: Judgement,
  gate: string,
  { status, code = "gate-failed", runs, ...words }: Verdict,
  mask: Subject["mask"],
): Promise<Judgement> {
  const summary = head(oneLine(await mask(words.summary)), 2000);
  const result: GateResult = { gate, status, summary, ...(runs && { runs }) };
  if (status !== "failed") return { results: [...results, result] };
  const detail = tail(await mask(printable(words.detail ?? "")), 10_000);
  return { results: [...results, { ...result, code }], failure: { code, summary, detail } };
}

const statusSchema = z.enum(["passed", "failed", "inconclusive", "not-run"]);
const verdictSchema = z.looseObject({ status: statusSchema, summary: z.string() });

/** A host's gate sees only the public context, and one that throws, hangs or gives no verdict has failed. */
export function hostGate(gate: Gate, timeout: number): TrialGate {
  return {
    name: gate.name,
    async check({ task, target, changes, added, read, run, signal }) {
      try {
        const verdict = await withDeadline(timeout, signal, (signal) =>
          gate.check({ task, target, changes, added, read, run, signal }),
        );
        if (verdictSchema.safeParse(verdict).success) return verdict;
        return { status: "failed", summary: `The ${gate.name} gate gave no status and summary.` };
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof EverylineError && error.code === "shell-failed") throw error;
        return { status: "failed", summary: `The ${gate.name} gate gave no verdict: ${messageOf(error)}` };
      }
    },
  };
}
