import { fenced } from "../../text/plain.ts";
import type { CardFolder } from "../board/events.ts";
import type { Card } from "../board/state.ts";

/** The local branch that shows an earlier attempt's commit. */
export const EARLIER = "earlier-attempt";

/** The folders of the attempts that ended before a hand-in. Nothing else holds their work. */
export function abandonedFolders(card: Card): string[] {
  const abandoned = card.workspaces.filter(({ name, handedIn }) => name !== card.workspace && !handedIn);
  return abandoned.flatMap(({ folders }) => folders.map(({ path }) => path));
}

/** What whoever takes a card over should know, as paragraphs. There are none on a first attempt. */
export function earlierAttempts(card: Card, folders: readonly CardFolder[]): string[] {
  const abandoned = abandonedFolders(card);
  const pushed = ({ directory, carried }: CardFolder) =>
    carried
      ? `${directory} already holds the work that was handed in before.`
      : `${directory} starts afresh, since its line has changed the same files. ` +
        `To read the work that was handed in before, run \`git diff HEAD...${EARLIER}\` there. ` +
        "Do not check that branch out or merge it.";
  return [
    ...(card.reason ? [`The last attempt ended like this:\n\n${fenced(card.reason)}`] : []),
    ...folders.filter(({ tip }) => tip).map(pushed),
    ...(abandoned.length > 0 ? [`Work that was never handed in is kept to read, in ${abandoned.join(", ")}.`] : []),
  ];
}
