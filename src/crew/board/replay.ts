import { EverylineError } from "../../errors.ts";
import { type BoardEvent, type EventOf, sameLine } from "./events.ts";
import { type BoardState, type Card, DEFAULTS, emptyBoard, type Member } from "./state.ts";

/** Rebuilds a board. The rules are not asked again, so a log stays readable when a later release tightens them. */
export function replay(events: Iterable<BoardEvent>): BoardState {
  const board = emptyBoard();
  for (const event of events) apply(board, event);
  return board;
}

/** Adds one event in place, since copying the board for each would make a replay quadratic. */
export function apply(board: BoardState, event: BoardEvent): void {
  if (event.formatVersion !== 1) throw unreadable(board, `has format ${event.formatVersion}`);
  const member = board.members.get(event.by);
  if (member?.status === "present") member.heard = event.at;
  if (member && event.type === "noted") member.lastNote = event.text;

  if ("card" in event) {
    const card = board.cards.get(event.card);
    if (!card) {
      throw new EverylineError("board-damaged", `Event ${board.version + 1} names a card that was never added.`);
    }
    if (event.type === "spent") board.spent.set(event.currency, (board.spent.get(event.currency) ?? 0) + event.amount);
    else if (event.type !== "assumed") board.cards.set(card.id, { ...card, ...cardChange(board, card, event) });
  } else applyToCrew(board, event);
  if (isNotable(event)) board.notable.push(event);
  board.version++;
}

function isNotable(event: BoardEvent): boolean {
  if (event.type === "released") return !!event.failed;
  if (event.type === "left") return !!event.abandon;
  if (event.type === "merged") return !!event.warning;
  return ["assumed", "rejected", "returned", "evicted"].includes(event.type);
}

function applyToCrew(board: BoardState, event: Exclude<BoardEvent, { card: string }>): void {
  switch (event.type) {
    case "pulse":
    case "noted":
      break;
    case "configured":
      board.settings = event.settings;
      break;
    case "joined":
      join(board, event);
      break;
    case "left":
      depart(board, event.by, "left");
      break;
    case "evicted":
      depart(board, event.member, "evicted");
      break;
    case "added": {
      const { task, after, waiver } = event;
      const fresh = { authors: [], failures: 0, workspaces: [], scratch: [], work: [], unchanged: [] };
      board.cards.set(task.id, { id: task.id, task, after, waiver, state: "open", ...fresh });
      break;
    }
    default:
      throw unreadable(board, "is of an unknown type");
  }
}

function join(board: BoardState, { by, at, role, session }: EventOf<"joined">): void {
  const before = board.members.get(by);
  // A member that is rebuilt while still present keeps its cards and its place. Any other goes to the ring's end.
  if (before?.status !== "present") board.members.delete(by);
  const earlier = before && before.status !== "left" ? before.sessions : [];
  const sessions = earlier.filter(({ id, state }) => id !== session?.id || state !== session.state);
  board.members.set(by, {
    name: by,
    role,
    status: "present",
    seat: board.version + 1,
    started: Date.parse(session?.started ?? at),
    heard: at,
    lastNote: before?.lastNote,
    sessions: session ? [...sessions, session] : sessions,
  });
}

function depart(board: BoardState, name: string, status: Member["status"]): void {
  const member = board.members.get(name);
  if (member) board.members.set(name, { ...member, status });
  for (const card of board.cards.values()) {
    if (card.state === "claimed" && card.owner === name) {
      const failed = status === "evicted";
      board.cards.set(card.id, {
        ...card,
        ...free(board, card, `${name} ${failed ? "went silent" : "left"}.`, failed),
      });
    }
    if (card.state === "verifying" && card.verifier === name) board.cards.set(card.id, { ...card, ...UNVERIFIED });
  }
}

const UNVERIFIED = { state: "handed-in", verifier: undefined } as const;

function cardChange(board: BoardState, card: Card, event: Extract<BoardEvent, { card: string }>): Partial<Card> {
  switch (event.type) {
    case "linked":
      return { after: [...new Set([...card.after, event.after])] };
    case "claimed":
      return { state: "claimed", owner: event.by };
    case "reserved":
      return { scratch: [...card.scratch, event.workspace] };
    case "checked-out": {
      const workspace = { name: event.workspace, member: event.by, folders: event.folders };
      const scratch = card.scratch.filter((name) => name !== event.workspace);
      return { workspace: workspace.name, workspaces: [...card.workspaces, workspace], scratch };
    }
    case "released":
      return card.state === "verifying" ? UNVERIFIED : free(board, card, event.reason, event.failed);
    case "parked":
      return { ...free(board, card, event.reason), state: "parked" };
    case "reopened":
      return { state: "open", failures: 0 };
    case "handed-in":
      return {
        ...UNVERIFIED,
        authors: [...new Set([...card.authors, event.by])],
        reason: undefined,
        work: [...card.work.filter(({ merged }) => merged), ...event.work],
        unchanged: event.unchanged,
        workspace: undefined,
        workspaces: card.workspaces.map((w) => (w.name === card.workspace ? { ...w, handedIn: event.work } : w)),
      };
    case "moved":
      // What was shown for the old commit says nothing about the new one.
      return {
        ...(card.state !== "verifying" && UNVERIFIED),
        work: card.work.map((work) => (sameLine(work, event.work) ? { summary: work.summary, ...event.work } : work)),
      };
    case "verifying":
      return { state: "verifying", verifier: event.by };
    case "accepted":
      return {
        state: "verified",
        work: card.work.map((work) => ({ ...work, ...event.work.find((checked) => sameLine(checked, work)) })),
      };
    case "rejected":
    case "returned":
      return free(board, card, event.reason, true);
    case "staged":
      return { work: card.work.map((work) => (sameLine(work, event.work) ? { ...work, ...event.work } : work)) };
    case "published":
    case "merged": {
      // The gates' output is most of a card's size, and after the merge only the log need keep it.
      const delivered = { url: event.url, ...(event.type === "merged" && { merged: true, gates: undefined }) };
      const work = card.work.map((line) => (sameLine(line, event) ? { ...line, ...delivered } : line));
      if (work.every(({ merged }) => merged)) return { work, state: "merged" };
      return { work, state: work.every(({ url }) => url) ? "published" : card.state };
    }
    case "cleaned":
      return {
        workspaces: card.workspaces.filter(({ name }) => name !== event.workspace),
        scratch: card.scratch.filter((name) => name !== event.workspace),
      };
    default:
      throw unreadable(board, "is of an unknown type");
  }
}

/** Ends an attempt. Its folders and its branch stay as they are. */
function free(board: BoardState, card: Card, reason: string, failed = false): Partial<Card> {
  const failures = card.failures + Number(failed);
  const exhausted = failed && failures >= (board.settings?.maxAttempts ?? DEFAULTS.maxAttempts);
  const landed = (workspace: Card["workspaces"][number]) =>
    workspace.handedIn?.filter((work) => card.work.some((line) => line.merged && sameLine(line, work)));
  return {
    state: exhausted ? "parked" : "open",
    owner: undefined,
    verifier: undefined,
    workspace: undefined,
    workspaces: card.workspaces.map((workspace) => ({ ...workspace, handedIn: landed(workspace) })),
    failures,
    reason: exhausted ? `Attempt ${failures} was the last allowed. ${reason}` : reason,
  };
}

function unreadable(board: BoardState, why: string): EverylineError {
  const message = `Event ${board.version + 1} ${why}. A later release of everyline wrote this board: upgrade.`;
  return new EverylineError("unsupported-format", message);
}
