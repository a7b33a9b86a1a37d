import { type CommandResult, runCommand } from "../checks/run-command.ts";
import { EverylineError } from "../errors.ts";
import { type GateStep, hostGate } from "../gates/judge.ts";
import type { Plan } from "../plan/types.ts";
import type { GitStore } from "../ports/git-engine.ts";
import type { ShellRunOptions } from "../ports/shell.ts";
import type { Style } from "../records/style.ts";
import { allowedEverywhere } from "../secrets/allowed.ts";
import { createSecrets, type Secrets } from "../secrets/secrets.ts";
import { lineOf } from "../task/line.ts";
import { defaultAuthor } from "./author.ts";
import { throughForks } from "./forks.ts";
import type { RunEvent, RunOptions } from "./options.ts";
import { relatedCommits } from "./related-commits.ts";
import { connect, type Remotes } from "./remotes.ts";

const MINUTE = 60_000;

/** The host application's options, ready to use. It holds no state of the run. Each step picks the parts it needs. */
export interface Context {
  remotes: Remotes;
  secrets: Secrets;
  signal: AbortSignal;
  emit(event: RunEvent): void;
  runCommand(command: string, place: Omit<ShellRunOptions, "signal">): Promise<CommandResult>;
  /** The commits of the plan's lines and references in one repository. */
  relatedCommits(repository: string, store: GitStore, fetched: ReadonlyMap<string, string>): Promise<string[]>;
  /** Throws where the shell cannot keep its promises. It does nothing where there are no commands. */
  checkShell(): Promise<void>;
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
export type PipelineOptions = RunOptions;

export function createContext(options: PipelineOptions, plan?: Plan): Context {
  const {
    shell,
    gates = [],
    concurrency = shell?.concurrency ?? 1,
    repairRounds = 2,
    signOff = false,
    shape = {},
  } = options;
  const { turn: turnTimeout = 60 * MINUTE, command: timeout = 30 * MINUTE } = options.timeouts ?? {};
  // With no plan it serves a crew as a whole, whose every card has a verify command.
  const needsShell = !plan || hasCommands(plan);
  const noShell = () =>
    new EverylineError("shell-missing", "There are commands to run but no shell. Pass one, such as localShell().");
  if (needsShell && !shell) throw noShell();

  const given = [options.agent, options.reviewer, shell].flatMap((port) => port?.secrets?.() ?? []);
  // A password that is part of a repository's or a branch's name cannot be kept from the remote, and hiding it in the
  // trailers would make the run disown its own commits.
  const names =
    plan?.targets.map(({ repository, fork = "", workBranch }) => `${repository} ${fork} ${workBranch}`).join(" ") ?? "";
  const secrets = createSecrets(
    given.filter((value) => !names.includes(value)),
    plan && allowedEverywhere(plan),
  );
  const runsCommands = needsShell || gates.length > 0;
  const remotes = throughForks(connect(options, secrets, runsCommands ? plan : undefined), plan?.targets ?? []);
  const { signal } = remotes;
  const { author } = options;
  const emit = ignoringErrors(options.onEvent);
  return {
    remotes,
    secrets,
    signal,
    emit,
    async runCommand(command, place) {
      if (!shell) throw noShell();
      const shown = await secrets.mask(command);
      emit({ type: "command-started", ...lineOf(place.target), command: shown });
      const result = await runCommand(command, { ...place, shell, timeout, signal, mask: secrets.mask });
      return { ...result, run: { ...result.run, command: shown } };
    },
    relatedCommits: async (...where) => (plan ? relatedCommits(remotes, plan, ...where) : []),
    checkShell: async () => (runsCommands ? shell?.check?.() : undefined),
    runsCommands,
    concurrency,
    hostGates: gates.map((gate) => hostGate(gate, turnTimeout)),
    repairRounds,
    turnTimeout,
    style: {
      author: author ? async () => author : defaultAuthor(remotes.host, plan?.targets ?? []),
      signOff,
      sign: options.sign,
      shape,
    },
  };
}

function hasCommands({ task, targets }: Plan): boolean {
  return Boolean(task.reproduce) || targets.some(({ checks }) => checks.setup || checks.verify);
}

/** A listener's fault, thrown or rejected, must not cost anyone a pull request. */
export function ignoringErrors<T>(listener?: (event: T) => void): (event: T) => void {
  return (event) => void (async () => listener?.(event))().catch(() => {});
}
