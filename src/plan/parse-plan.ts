import { EverylineError } from "../errors.ts";
import { asJson, parse, refuseOtherFormats } from "../input/parse.ts";
import { withConfidentiality } from "../task/confidential.ts";
import { head, oneLine } from "../text/plain.ts";
import { capabilities } from "./capabilities.ts";
import { planSchema } from "./schema.ts";
import type { Plan } from "./types.ts";

/** Reads a plan that may have come through a queue, from another version of the library. */
export function parsePlan(value: unknown): Plan {
  // A newer plan has fields that the schema calls unknown, which would hide that the runner needs an upgrade.
  refuseOtherFormats(value, "plan");
  refuseUnknownCapabilities(value);
  const plan = parse(planSchema, value, "invalid-plan", "plan");
  return asJson({ ...plan, task: withConfidentiality(plan.task, plan) });
}

function refuseUnknownCapabilities(value: unknown): void {
  const requires = (value as { requires?: unknown } | null | undefined)?.requires;
  if (!Array.isArray(requires)) return;
  const unknown = requires.filter((name) => typeof name === "string" && !capabilities.includes(name));
  if (unknown.length === 0) return;
  const names = oneLine(head(unknown.join(", "), 200));
  const message = `This plan needs ${names}, which this version of everyline lacks. Upgrade everyline on this runner.`;
  throw new EverylineError("unsupported-capability", message, { issues: [{ path: ["requires"], message }] });
}
