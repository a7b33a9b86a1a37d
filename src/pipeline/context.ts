import { DEFAULT_AUTHOR } from "../change/default-author.ts";
import { type CommandRun, runCommand } from "../checks/run-command.ts";
import { EverylineError } from "../errors.ts";
import { type GateStep, hostGate } from "../gates/judge.ts";
import type { Plan } from "../plan/types.ts";
import type { Style } from "../records/style.ts";
import { createSecrets, type Secrets } from "../secrets/secrets.ts";
import { lineOf } from "../task/line.ts";
import type { Target } from "../task/types.ts";
import type { Agents } from "./implement.ts";
import type { RunEvent, RunOptions } from "./options.ts";
import { connect, type Remotes } from "./remotes.ts";

const MINUTE = 60_000;

/** The host application's options, ready to use. It holds no state of the run. Each step picks the parts it needs. */
export interface Context {
  remotes: Remotes;
  secrets: Secrets;
  signal: AbortSignal;
  emit(event: RunEvent): void;
  runCommand(command: string, cwd: string, target: Target): Promise<CommandRun>;
  /** Whether anything but the agent may run code, and so write to its folders. */
  runsCommands: boolean;
  /** How many targets may run commands at once. */
  concurrency: number;
  hostGates: readonly GateStep[];
  repairRounds: number;
  turnTimeout: number;
  style: Style;
}

/** A crew's member who only verifies or merges has no agent. */
export type PipelineOptions = Omit<RunOptions, "agent"> & Partial<Agents>;

export function createContext(options: PipelineOptions, needsShell: boolean): Context {
  const { shell, gates = [], concurrency = 1, repairRounds = 2, signOff = false, shape = {} } = options;
  const { turn: turnTimeout = 60 * MINUTE, command: timeout = 30 * MINUTE } = options.timeouts ?? {};
  const noShell = () =>
    new EverylineError("shell-missing", "There are commands to run but no shell. Pass one, such as localShell().");
  if (needsShell && !shell) throw noShell();

  const secrets = createSecrets([options.agent, options.reviewer, shell].flatMap((port) => port?.secrets?.() ?? []));
  const remotes = connect(options, secrets);
  const { signal } = remotes;
  const emit = ignoringErrors(options.onEvent);
  return {
    remotes,
    secrets,
    signal,
    emit,
    async runCommand(command, cwd, target) {
      if (!shell) throw noShell();
      const shown = await secrets.mask(command);
      emit({ type: "command-started", ...lineOf(target), command: shown });
      const run = await runCommand(command, { shell, cwd, target, timeout, signal, mask: secrets.mask });
      return { ...run, command: shown };
    },
    runsCommands: needsShell || gates.length > 0,
    concurrency,
    hostGates: gates.map((gate) => hostGate(gate, turnTimeout)),
    repairRounds,
    turnTimeout,
    style: { author: options.author ?? DEFAULT_AUTHOR, signOff, shape },
  };
}

export function hasCommands({ task, targets }: Plan): boolean {
  return Boolean(task.reproduce) || targets.some(({ checks }) => checks.setup || checks.verify);
}

/** A listener's fault, thrown or rejected, must not cost anyone a pull request. */
export function ignoringErrors<T>(listener?: (event: T) => void): (event: T) => void {
  return (event) => void (async () => listener?.(event))().catch(() => {});
}
