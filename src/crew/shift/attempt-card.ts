import { converse } from "../../run/converse.ts";
import { createDesk, type Desk, isUntouched, judgementOf, outcomeOf } from "../../run/desk.ts";
import { implementPrompt } from "../../run/prompts.ts";
import { checkOut } from "../work/check-out.ts";
import { abandonedFolders, earlierAttempts } from "../work/earlier-attempts.ts";
import { provenByRepair } from "../work/examine.ts";
import { send } from "../work/hand-in.ts";
import { asReason, type Step } from "../work/step.ts";
import { listen, NO_QUESTIONS } from "./listen.ts";
import { patiently, type Shift } from "./shift.ts";

/** Why an attempt failed. A `passing` failure may be the same for any card, so the worker pauses after it. */
export interface Failure {
  reason: string;
  passing?: boolean;
}

/** One attempt at a claimed card, in one agent session. It ends handed in or parked, unless it gives a failure. */
export async function attemptCard(shift: Shift, step: Step): Promise<Failure | undefined> {
  const { run, card } = step;
  const place = await patiently(shift, run.signal, () => checkOut(step));
  if (place.status !== "checked-out") return place.status === "failed" ? { ...place, passing: true } : undefined;
  const desks: Desk[] = [];
  for (const item of place.prepared) desks.push(createDesk({ ...item, job: await provenByRepair(item.job) }));

  const { heard, to } = listen(shift, step);
  const { agent, reviewer } = run.options;
  const options = { ...run.options, agent: to(agent), reviewer: reviewer && to(reviewer) };
  const workspace = { ...place.workspace, readOnly: [...place.workspace.readOnly, ...abandonedFolders(card)] };
  const instructions = [
    run.plan.instructions,
    "## Working in a crew",
    ...NO_QUESTIONS,
    ...earlierAttempts(card, place.folders),
  ];
  const plan = { ...run.plan, instructions: instructions.join("\n\n") };
  // The cost limit ends the session, but not the hand-in of what it had finished.
  const signal = AbortSignal.any([run.signal, shift.budget.signal]);
  await awaitTurnToStart(shift, signal);
  await converse({ ...run, options, signal }, workspace, desks, implementPrompt(plan, desks, new Map(), place.absent));
  await heard.written;

  if (heard.parked) return void (await step.record({ type: "parked", card: card.id, reason: heard.parked }));
  const failure = failureOf(desks);
  if (failure) return failure;
  const passed = desks.map((desk) => {
    const { job, latest, account } = desk;
    return { job, tree: latest.tree, gates: judgementOf(desk)?.results ?? [], summary: account };
  });
  await patiently(shift, run.signal, () => send(step, place, passed));
  return undefined;
}

async function awaitTurnToStart(shift: Shift, signal: AbortSignal): Promise<void> {
  const { clock } = shift.board;
  while (clock.now() < shift.nextStart && !signal.aborted) await clock.sleep(shift.nextStart - clock.now(), signal);
  shift.nextStart = clock.now() + shift.options.stagger;
}

/** A card is handed in whole or not at all. */
function failureOf(desks: readonly Desk[]): Failure | undefined {
  for (const desk of desks) {
    const outcome = outcomeOf(desk);
    if (outcome?.status !== "failed") continue;
    const { code, message, retryable } = outcome.error;
    return { reason: asReason(`${desk.job.target.branch}: ${code}: ${message}`), passing: retryable };
  }
  if (!desks.every(isUntouched)) return undefined;
  return { reason: asReason(`The agent changed nothing. ${desks[0]?.account ?? ""}`) };
}
