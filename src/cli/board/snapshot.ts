import { join } from "node:path";
import { checkPacks, fileBoard } from "../../adapters/board/file-board.ts";
import { replay } from "../../crew/board/replay.ts";
import type { BoardState } from "../../crew/board/state.ts";
import { cacheFile } from "./cache-file.ts";

/**
 * The board as its packed events leave it, which is kept so that they need not be parsed and replayed for each command.
 * Every pack is still read and checked. `build` is a sum of this code, since another release may add them up otherwise.
 */
export async function snapshotOf(dir: string, build: number): Promise<BoardState | undefined> {
  const { events, sum } = checkPacks(dir, build);
  if (events === 0) return undefined;
  const file = cacheFile(join(dir, "snapshot"), sum);
  const kept = file.read();
  if (kept) {
    const state = JSON.parse(kept.toString());
    return { ...state, cards: new Map(state.cards), members: new Map(state.members), spent: new Map(state.spent) };
  }
  const state = replay((await fileBoard({ dir }).read()).slice(0, events));
  const { cards, members, spent } = state;
  file.write(Buffer.from(JSON.stringify({ ...state, cards: [...cards], members: [...members], spent: [...spent] })));
  return state;
}
