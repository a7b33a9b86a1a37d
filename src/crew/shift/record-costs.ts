import type { Cost } from "../../records/report.ts";
import type { Assignment } from "../work/assignment.ts";
import { overBudget, type Shift } from "./shift.ts";

/** Puts what an attempt spends on the board as it happens, so that a crash does not lose it. */
export function costRecorder(shift: Shift, { card, record }: Assignment) {
  let queue = Promise.resolve();
  let unrecorded = 0;
  return {
    add({ amount, currency }: Cost): void {
      unrecorded += amount;
      const write = async () => {
        const amount = unrecorded;
        if (amount <= 0) return;
        await record({ type: "spent", card: card.id, amount, currency });
        unrecorded -= amount;
        if (overBudget(shift, await shift.board.read())) shift.budget.abort();
      };
      // A board that cannot be written fails the attempt's next step too.
      queue = queue.then(write).catch(() => {});
    },
    written: () => queue,
  };
}
