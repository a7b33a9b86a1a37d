import { join } from "node:path";
import { nativeGit } from "../../adapters/git/native/native-git.ts";
import { localHost } from "../../adapters/hosts/local/local-host.ts";
import { localShell } from "../../adapters/shell/local-shell.ts";
import { ruleOf } from "../../crew/board/refusal.ts";
import { cardOf } from "../../crew/board/state.ts";
import { whileWatching } from "../../crew/watchdog.ts";
import type { Seat } from "../../crew/work/assignment.ts";
import { checkOutCard } from "../../crew/work/check-out.ts";
import { cleanUp } from "../../crew/work/clean-up.ts";
import { earlierAttempts } from "../../crew/work/earlier-attempts.ts";
import { handInCard } from "../../crew/work/hand-in.ts";
import { mergeCard } from "../../crew/work/merge.ts";
import { verifyCard } from "../../crew/work/verify.ts";
import { EverylineError } from "../../errors.ts";
import { columns } from "../../text/plain.ts";
import { runProgram } from "./run-program.ts";
import type { Context, Reply } from "./verb.ts";

function seatOf({ dir, name, board, state: { settings } }: Context): Seat {
  if (!settings?.remotes) {
    throw new EverylineError("invalid-settings", "This board names no repository: only runCrew can do its work.");
  }
  return {
    board,
    name,
    host: localHost({ dir: join(dir, "pulls"), remotes: settings.remotes }),
    git: nativeGit({ dir: join(dir, "work"), cacheDir: join(dir, "cache") }),
    shell: localShell({
      env: Object.fromEntries((settings.env ?? []).map((name) => [name, process.env[name]])),
      sandbox: settings.sandbox,
    }),
    signal: interruption(),
  };
}

/** An agent's shell tool ends a slow command with a signal. The checks must end with it, and the card be let go. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort());
  return controller.signal;
}

export async function checkout(context: Context, id: string): Promise<Reply> {
  const result = await checkOutCard(seatOf(context), id);
  if (result.status !== "checked-out") {
    const next = result.status === "parked" ? "is parked" : "is still yours: try again, or park it";
    return { json: result, text: `${result.reason}\n\n${id} ${next}.`, exitCode: 1 };
  }
  const card = cardOf(context.state, id);
  const { title, spec, reproduce } = card.task;
  const folders = result.folders.map(({ repository, branch, path }) => ({ repository, branch, path }));
  const earlier = earlierAttempts(card, result.folders);
  const paragraphs = [
    `${id}: ${title}`,
    spec.trim(),
    ...(reproduce ? [`This must pass afterwards: ${reproduce}`] : []),
    ...earlier,
    `When it is done, run: ${context.command} hand-in ${id} --summary TEXT`,
    `Work in:\n${folders.map(({ path }) => path).join("\n")}`,
  ];
  return {
    json: { status: result.status, path: folders[0]?.path, folders, spec, earlier },
    text: paragraphs.join("\n\n"),
  };
}

export async function handIn(context: Context, id: string, summary?: string): Promise<Reply> {
  const work = await handInCard(seatOf(context), id, summary);
  const lines = work.map(({ workBranch, commit, proof }) => {
    const broken = proof.controlBreak ? `, and \`${proof.controlBreak.command}\` fails without it` : "";
    return `${workBranch} is at ${commit.slice(0, 10)}: \`${proof.command}\` passes with the change${broken}.`;
  });
  const text = [...lines, `${id} is handed in, and frozen. Run: ${context.command} wait`].join("\n");
  return { json: { status: "handed-in", work }, text };
}

export async function verify(context: Context, card: string, reason?: string): Promise<Reply> {
  const wayOut = `${context.command} verify ${card} --reject REASON`;
  if (reason === undefined) return outcome(card, await verifyCard(seatOf(context), card).catch(advise(wayOut)));
  await context.record({ type: "verifying", card });
  await context.record({ type: "rejected", card, reason });
  return outcome(card, { status: "rejected", reason });
}

export async function merge(context: Context, card: string): Promise<Reply> {
  const wayOut = `${context.command} park ${card} REASON`;
  return outcome(card, await mergeCard(seatOf(context), card).catch(advise(wayOut)));
}

/** `wait` hands out the same duty until it is done, so a failure that lasts would hold up every other card. */
function advise(wayOut: string) {
  return (error: unknown): never => {
    if (!(error instanceof EverylineError) || ruleOf(error)) throw error;
    throw new EverylineError(error.code, `${error.message}\nIf it keeps failing, run: ${wayOut}`);
  };
}

function outcome(card: string, result: { status: string; reason?: string }): Reply {
  const text = `${card}: ${result.status}.${result.reason ? ` ${result.reason}` : ""}`;
  return { json: result, text, exitCode: result.reason ? 1 : 0 };
}

export async function run({ board, name }: Context, command: string[]): Promise<Reply> {
  const exitCode = await whileWatching(board, name, (signal) => runProgram(command, signal), interruption());
  return { json: { exitCode }, text: "", exitCode };
}

export async function cleanup(context: Context, { dryRun = false }): Promise<Reply> {
  const items = await cleanUp(seatOf(context), { dryRun });
  const rows = items.map(({ kind, name, kept }) => [
    kept ? "kept" : dryRun ? "would remove" : "removed",
    kind,
    name,
    kept ?? "",
  ]);
  return { json: { dryRun, items }, text: columns(rows) || "There is nothing to clean up." };
}
