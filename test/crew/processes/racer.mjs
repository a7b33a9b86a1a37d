// Claims cards as fast as it can, and prints each write once the board has acknowledged it.
import { writeSync } from "node:fs";
import { openBoard, ruleOf } from "../../../dist/crew.js";
import { fileBoard } from "../../../dist/node.js";

const [dir, name] = process.argv.slice(2);
const board = openBoard(fileBoard({ dir }));
await board.record(name, { type: "joined", role: "worker" });
writeSync(1, "ready\n");
await new Promise((go) => process.stdin.on("end", go).resume());

for (const card of (await board.read()).cards.keys()) {
  for (const action of [
    { type: "claimed", card },
    { type: "noted", text: `tried ${card}` },
  ]) {
    try {
      writeSync(1, `${JSON.stringify(await board.record(name, action))}\n`);
    } catch (error) {
      if (ruleOf(error) !== "one-owner") throw error;
    }
  }
}
