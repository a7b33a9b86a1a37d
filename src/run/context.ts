import * as z from "zod";
import type { CommandRun } from "../checks/run-command.ts";
import { runCommand } from "../checks/run-command.ts";
import { EverylineError, type Issue } from "../errors.ts";
import { GATE_NAMES } from "../gates/judge.ts";
import { parse, refuseIfAny } from "../input/parse.ts";
import type { Plan } from "../plan/types.ts";
import type { Target } from "../task/types.ts";
import { type Connection, connect } from "./connection.ts";
import type { Line, RunEvent, RunOptions } from "./options.ts";

/** How many targets do work that runs no commands, such as checking out and pushing, at once. */
export const IO_CONCURRENCY = 5;

const MINUTE = 60_000;
const duration = z
  .number()
  .positive()
  .max(2 ** 31 - 1);
const identity = z.string().regex(/^[^<>\p{Cc}]*[^<>\p{Cc}\s][^<>\p{Cc}]*$/u, "must be one line with no < or >");
const adapter = (method: string) =>
  z.custom((value) => typeof Object(value)[method] === "function", `must be an object with a ${method} method`);

const optionsSchema = z.object({
  host: adapter("findPullRequest"),
  agent: adapter("start"),
  git: adapter("open"),
  shell: adapter("run").optional(),
  reviewer: adapter("start").optional(),
  gates: z
    .array(
      z.object({
        name: z
          .string()
          .min(1)
          .max(100)
          .refine((name) => !GATE_NAMES.includes(name), "is the name of one of everyline's own gates"),
        check: z.function(),
      }),
    )
    .optional(),
  repairRounds: z.int().min(0).default(2),
  concurrency: z.int().min(1).default(1),
  timeouts: z
    .strictObject({ turn: duration.default(60 * MINUTE), command: duration.default(30 * MINUTE) })
    .prefault({}),
  author: z
    .strictObject({ name: identity, email: identity })
    .default({ name: "everyline", email: "everyline@localhost" }),
});

const OPTIONS = [...Object.keys(optionsSchema.shape), "signOff", "shape", "signal", "onEvent"];

/** A host may spread a wider object into the options, so only a key that nearly names one is taken for a mistake. */
function misspelt(given: RunOptions): Issue[] {
  const stem = (key: string) => key.toLowerCase().replace(/[_-]|s$/g, "");
  return Object.keys(given).flatMap((key) => {
    const meant = OPTIONS.find((option) => option !== key && stem(option) === stem(key));
    return meant && !(meant in given) ? { path: [key], message: `is not an option. Did you mean ${meant}?` } : [];
  });
}

/** What every step of one run shares. */
export interface Run extends Connection {
  plan: Plan;
  options: RunOptions & Pick<z.output<typeof optionsSchema>, "repairRounds" | "concurrency" | "timeouts" | "author">;
  /** Whether anything but the agent may run code, and so write to its folders. */
  runsCommands: boolean;
  emit(event: RunEvent): void;
  command(command: string, cwd: string, target: Target): Promise<CommandRun>;
}

export function createRun(plan: Plan, given: RunOptions): Run {
  const { repairRounds, concurrency, timeouts, author } = parse(optionsSchema, given, "invalid-options", "options");
  refuseIfAny("invalid-options", "options", misspelt(given));
  const { shell, onEvent, gates = [] } = given;
  const hasCommands = Boolean(plan.task.reproduce) || plan.targets.some(({ checks }) => checks.setup || checks.verify);
  const noShell = () =>
    new EverylineError("shell-missing", "There are commands to run but no shell. Pass one, such as localShell().");
  if (hasCommands && !shell) throw noShell();

  const connection = connect(
    given,
    [given.agent, given.reviewer, shell].flatMap((adapter) => adapter?.secrets?.() ?? []),
  );
  const emit = (event: RunEvent) => {
    // A listener's fault, thrown or rejected, must not cost anyone a pull request.
    (async () => onEvent?.(event))().catch(() => {});
  };
  return {
    ...connection,
    plan,
    options: { ...given, repairRounds, concurrency, timeouts, author },
    runsCommands: hasCommands || gates.length > 0,
    emit,
    async command(command, cwd, target) {
      if (!shell) throw noShell();
      const shown = await connection.mask(command);
      emit({ type: "command-started", ...lineOf(target), command: shown });
      const run = await runCommand(command, { ...connection, shell, cwd, target, timeout: timeouts.command });
      return { ...run, command: shown };
    },
  };
}

export function lineOf({ repository, branch }: Line): Line {
  return { repository, branch };
}

export function nameOf({ repository, branch }: Line): string {
  return `${branch} in ${repository}`;
}
