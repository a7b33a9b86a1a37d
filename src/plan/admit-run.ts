import * as z from "zod";
import { parse } from "../input/parse.ts";
import { oneLine } from "../text/plain.ts";
import type { Plan } from "./types.ts";

export interface Runner {
  id: string;
  capabilities: readonly string[];
}

export type Admission<R extends Runner = Runner> =
  { admitted: true; runners: R[] } | { admitted: false; reason: string };

const RUNNERS_IN_REASON = 5;

/** The runners that can each do the whole plan, or what to upgrade. Ask before queueing, or the plan may wait for ever. */
export function admitRun<R extends Runner>(plan: Pick<Plan, "requires">, runners: readonly R[]): Admission<R> {
  // Only these fields are read, so a dispatcher can route plans that are newer than itself.
  const planSchema = z.object({ requires: z.array(z.string()) });
  const runnersSchema = z.array(z.object({ id: z.string(), capabilities: z.array(z.string()).nullish() }));
  const { requires } = parse(planSchema, plan, "invalid-plan", "plan");
  const gaps = parse(runnersSchema, runners, "invalid-options", "runners").map(({ id, capabilities }) => ({
    id,
    missing: requires.filter((name) => !capabilities?.includes(name)),
  }));
  const eligible = runners.filter((_, i) => gaps[i]?.missing.length === 0);
  if (eligible.length > 0) return { admitted: true, runners: eligible };

  const needs = requires.join(" and ");
  if (runners.length === 0) {
    return { admitted: false, reason: `There are no runners. Start one${needs && ` that supports ${needs}`}.` };
  }
  const closest = gaps
    .sort((a, b) => a.missing.length - b.missing.length)
    .slice(0, RUNNERS_IN_REASON)
    .map(({ id, missing }) => `${id} lacks ${missing.join(" and ")}`);
  if (gaps.length > closest.length) closest.push(`and ${gaps.length - closest.length} more`);
  const reason = `No single runner supports ${needs}. Upgrade everyline on one of them: ${closest.join("; ")}.`;
  return { admitted: false, reason: oneLine(reason) };
}
