import { coordinatorOf, isSilent, ring, watchedBy } from "../../board/ring.ts";
import { type BoardState, cardsIn, type Member } from "../../board/state.ts";
import { formatDuration } from "../time-and-cost.ts";
import { html, type Markup } from "./html.ts";
import { cardLink, joined, section } from "./parts.ts";
import type { Times } from "./times.ts";

const MAX_GONE = 8;

/** Those who are present, in the ring's order, and then the last who were. */
export function membersSection(board: BoardState, times: Times): Markup {
  const present = ring(board);
  const gone = [...board.members.values()].filter(({ status }) => status !== "present").slice(-MAX_GONE);
  const silent = present.map((member) => isSilent(board, member, times.now));
  const inHand = cardsIn(board, "claimed", "verifying");

  const presentView = ({ name, role, heard }: Member, i: number) => {
    const held = inHand.filter((card) => (card.state === "claimed" ? card.owner : card.verifier) === name);
    const watched = watchedBy(board, name)?.name;
    const quiet = times.now - Date.parse(heard);
    const acting = role !== "coordinator" && coordinatorOf(board) === name;
    const lately = quiet < 60_000 ? "heard just now" : `heard ${formatDuration(quiet)} ago`;
    return html`<li id="member-${name}"><span class="seat" data-silent="${String(silent[i])}">${i + 1}</span><div><b>${name}</b> ${role}${acting && ", acting coordinator"}<span class="aside">${joined(
      [
        held.length > 0 && [
          "on ",
          joined(
            held.map(({ id }) => cardLink(id)),
            ", ",
          ),
        ],
        watched && `watches ${watched}`,
        silent[i] ? html`<strong>silent since ${times.tag(heard)}</strong>` : lately,
      ],
      " · ",
    )}</span></div></li>`;
  };
  const goneView = ({ name, role, status, heard }: Member) =>
    html`<li id="member-${name}" class="gone"><span class="seat"></span><div><b>${name}</b> ${role}<span class="aside">${
      status === "left" ? "left at" : "went silent after"
    } ${times.tag(heard)}</span></div></li>`;

  return section("crew", "The crew", [
    present.length > 1 && ringView(silent),
    present.length === 0 && html`<p class="aside">Nobody is on the shift.</p>`,
    html`<ul class="members">${present.map(presentView)}${gone.map(goneView)}</ul>`,
  ]);
}

/** The list says the same in words. */
function ringView(silent: readonly boolean[]): Markup {
  const turn = (place: number) => ((360 * place) / silent.length).toFixed(1);
  const seats = silent.map(
    (isSilent, i) =>
      html`<path class="arrow" transform="rotate(${turn(i + 0.5)}) translate(0 -46)" d="M-3-4 4 0-3 4z"/><g data-silent="${String(isSilent)}" transform="rotate(${turn(i)}) translate(0 -46) rotate(-${turn(i)})"><circle r="11"/><text y="4">${i + 1}</text></g>`,
  );
  return html`<svg class="ring" viewBox="-60 -60 120 120" aria-hidden="true"><circle class="path" r="46"/><text class="caption" y="-2">each watches</text><text class="caption" y="9">the next</text>${seats}</svg>`;
}
