import { InvalidArgumentError, Option } from "commander";
import { dutyOf } from "../../crew/board/duty.ts";
import type { Role } from "../../crew/board/events.ts";
import { ageWarning, coordinatorOf, ring, watchedBy } from "../../crew/board/ring.ts";
import { DEFAULTS } from "../../crew/board/state.ts";
import { waitForDuty } from "../../crew/watchdog.ts";
import { EverylineError } from "../../errors.ts";
import {
  checkSessionId,
  clearCrewFlag,
  readMembership,
  readSessionStart,
  resolveFolder,
  setCrewFlag,
} from "../guard/state.ts";
import { adviceFor } from "./advice.ts";
import { briefing, ROLES } from "./briefing.ts";
import type { InitOptions } from "./init.ts";
import { type Context, type Define, duration, names, type Reply } from "./verb.ts";

export function shiftVerbs(define: Define): void {
  define(
    "init",
    "start a board, or correct its settings between shifts",
    "nothing",
    async (context, options: InitOptions) => (await import("./init.ts")).init(context, options),
  )
    .requiredOption("--repository <url>", "a git URL or a path, with no credential in it")
    .requiredOption("--base <branch>", "the branch that cards are merged into")
    .requiredOption("--verify <command>", "exits with 0 when a checkout is healthy")
    .option("--install <command>", "installs dependencies, given only the manifests and lock files")
    .option("--setup <command>", "does whatever else a clean checkout needs")
    .option("--tests <glob...>", "the test files, where the usual patterns miss them")
    .option("--env <names>", "variables that the commands get from each member's environment", names)
    .option("--read <path...>", "what the commands may read besides their checkout and the toolchains")
    .option("--write <path...>", "what the commands may also write")
    .option(
      "--network <hosts>",
      'all that the commands may reach, as host or host:port; "public" is the default',
      names,
    )
    .option("--no-sandbox", "run the commands unconfined, as each member's own user")
    .addOption(time("--silence <time>", "how long a member may go unheard").default(DEFAULTS.silence, "30m"))
    .addOption(time("--age-limit <time>", "the guard's --stop-after").default(DEFAULTS.ageLimit, "8h"))
    .option("--attempts <n>", "failed attempts before a card is parked", count, DEFAULTS.maxAttempts);

  define("brief <role>", "print a role's briefing, to give to an agent", "member", (context, role: Role) => {
    const text = briefing(role, context);
    return { json: { role, briefing: text }, text };
  }).registeredArguments[0]?.choices(ROLES);

  define("join", "take a place in the ring, or take over your own from an earlier session", "member", join)
    .addOption(new Option("--role <role>").choices(ROLES).makeOptionMandatory())
    .option("--session <id>", "the id that the age guard gave you, to be exempt from its stop")
    .option("--state <folder>", "the age guard's state folder");

  define("wait", "block until you have something to do, watching your neighbour meanwhile", "member", wait).addOption(
    time("--timeout <time>", "give up after this long, such as 9m"),
  );

  define("note <text...>", "write in your own journal", "member", async ({ record }, words: string[]) => {
    await record({ type: "noted", text: words.join(" ") });
    return { json: { noted: true }, text: "Noted." };
  });

  define("leave", "leave the shift, which frees your cards and passes on your role", "member", leave).option(
    "--abandon <reason>",
    "as the last member, leave verified work unmerged",
  );
}

function time(flags: string, description: string): Option {
  return new Option(flags, description).argParser(duration);
}

function count(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

async function join(context: Context, options: { role: Role; session?: string; state?: string }): Promise<Reply> {
  const { dir, name, state, record, command } = context;
  const session = sessionOf(options);
  await record({ type: "joined", role: options.role, session });
  if (session) setCrewFlag(session.state, session.id, { board: dir, member: name });

  const [coordinator, warning, duty] = [coordinatorOf(state), ageWarning(state, name), dutyOf(state, name)];
  const lastNote = state.members.get(name)?.lastNote;
  const lines = [
    `${name} has joined as ${options.role}. ${coordinator} coordinates.`,
    warning && `Warning: ${warning}`,
    lastNote && `Your last journal entry: ${lastNote}`,
    adviceFor(duty, command),
  ];
  const watches = watchedBy(state, name)?.name;
  return {
    json: { name, role: options.role, coordinator, watches, warning, duty },
    text: lines.filter(Boolean).join("\n"),
  };
}

function sessionOf({ session: id, state }: { session?: string; state?: string }) {
  if (id === undefined && state === undefined) return undefined;
  if (id === undefined || !state) throw new EverylineError("invalid-options", "--session and --state go together.");
  checkSessionId(id);
  const started = readSessionStart(state, id);
  return {
    id,
    state: resolveFolder(state),
    started: started === undefined ? undefined : new Date(started).toISOString(),
  };
}

async function wait({ board, name, command }: Context, { timeout }: { timeout?: number }): Promise<Reply> {
  const duty = await waitForDuty(board, name, { timeout, interval: 250 });
  return { json: { duty: duty ?? null }, text: adviceFor(duty, command) };
}

async function leave({ dir, name, state, board }: Context, { abandon }: { abandon?: string }): Promise<Reply> {
  // A second `leave` records nothing, but still removes the crew flags, in case the first was killed before it could.
  await board.record(name, (now) => (now.members.get(name)?.status === "left" ? undefined : { type: "left", abandon }));
  for (const session of state.members.get(name)?.sessions ?? []) {
    if ((readMembership(session.state, session.id)?.board ?? dir) !== dir) continue;
    // Subagents share their parent's session id, and so its flag. The flag stays while another member uses that id.
    const other = ring(state).find(({ sessions }) =>
      sessions.some((s) => s.id === session.id && s.state === session.state),
    );
    if (other) setCrewFlag(session.state, session.id, { board: dir, member: other.name });
    else clearCrewFlag(session.state, session.id, { member: name });
  }
  const coordinator = coordinatorOf(state);
  const text = `${name} has left. ${coordinator ? `${coordinator} coordinates.` : "The shift is closed."}`;
  return { json: { left: name, coordinator: coordinator ?? null }, text };
}
