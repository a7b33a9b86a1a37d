import pLimit from "p-limit";
import pMap from "p-map";
import { EverylineError, messageOf } from "../../../errors.ts";
import { refuseUnknownKeys } from "../../../input/known-keys.ts";
import type { BoardEvent } from "../../board/events.ts";
import { readDiffs } from "../../board/kept-diff.ts";
import { apply } from "../../board/replay.ts";
import { cardOf, emptyBoard } from "../../board/state.ts";
import type { BoardStore } from "../../board/store.ts";
import { type Clock, systemClock } from "../../clock.ts";
import { eventsByCard } from "../history.ts";
import { morningReport, type ReportOptions } from "../morning-report.ts";
import { trackOf } from "../time-and-cost.ts";
import { renderPage } from "./render-page.ts";
import { timesAt } from "./times.ts";

export interface BoardPageOptions extends ReportOptions {
  /** The start of each command that the page offers, quoted for a shell. The default is `everyline board`. */
  command?: string;
  /** Such as `Europe/Paris`. The default is the machine's. */
  timeZone?: string;
  clock?: Pick<Clock, "now">;
}

/** The live page brings the details of this many cards unasked, so that the likeliest ones open at once. */
const RECENT_CARDS = 25;

/** The board as one HTML file that needs no other, and no network. */
export async function renderBoardPage(store: BoardStore, options: BoardPageOptions = {}): Promise<string> {
  return followBoard(store, options).render();
}

/** Reads each event once, however often the page is drawn. */
export function followBoard(store: BoardStore, options: BoardPageOptions) {
  refuseUnknownKeys(options, ["since", "command", "timeZone", "clock"], "board page options");
  const { since, command = "everyline board", timeZone, clock = systemClock } = options;
  try {
    timesAt(0, timeZone);
  } catch (error) {
    throw new EverylineError("invalid-options", `Cannot use timeZone. ${messageOf(error)}`);
  }
  const board = emptyBoard();
  const events: BoardEvent[] = [];
  // One call at a time, so that no event is applied twice, and none while a page is being drawn.
  const inTurn = pLimit(1);

  async function catchUp() {
    for (const event of await store.read(board.version)) {
      apply(board, event);
      events.push(event);
    }
    return board.version;
  }

  async function render(live?: { open: readonly string[] }) {
    await catchUp();
    const report = morningReport(board, { since });
    const all = report.cards.map(({ id }) => id);
    const changed = (id: string) => trackOf(board, id).steps.at(-1)?.at ?? "";
    const recent = () => all.toSorted((a, b) => (changed(a) < changed(b) ? -1 : 1)).slice(-RECENT_CARDS);
    const wanted = live ? new Set([...recent(), ...live.open.filter((id) => board.cards.has(id))]) : all;
    const byCard = eventsByCard(events);
    const detailsOf = async (id: string) => {
      const card = cardOf(board, id);
      return [id, { card, events: byCard.get(id) ?? [], diffs: await readDiffs(store, card.work) }] as const;
    };
    const details = new Map(await pMap(wanted, detailsOf, { concurrency: 8 }));
    return renderPage({ board, report, details, times: timesAt(clock.now(), timeZone), command, live: !!live });
  }

  return {
    version: () => inTurn(catchUp),
    /** With `live`, it is the server's page, and has the details of the cards that are `open` in the browser. */
    render: (live?: { open: readonly string[] }) => inTurn(render, live),
  };
}
