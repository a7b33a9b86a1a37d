// Plays an agent that has nothing but the command: it joins, and does what `wait` says until it is told to leave.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const [cli, dir, name, role] = process.argv.slice(2);

function board(...args) {
  const { stdout } = spawnSync(process.execPath, [cli, "board", "--dir", dir, "--as", name, "--json", ...args]);
  const reply = JSON.parse(stdout);
  // Losing the race for a card is the only refusal that a dutiful member meets.
  if (reply.error && args[0] !== "claim") throw new Error(`${name} ${args}: ${reply.error.message}`);
  return reply;
}

board("join", "--role", role);
process.stdout.write("joined\n");
// The test gives the word once all have joined, so that nobody stands in for another role.
await new Promise((go) => process.stdin.on("end", go).resume());
for (let { duty } = board("wait"); duty.type !== "leave"; { duty } = board("wait")) {
  const { type, card } = duty;
  if (type === "work") {
    const { path } = board("checkout", card);
    writeFileSync(join(path, card), "Done.\n");
    writeFileSync(join(path, "test", `${card}.sh`), `test -f ${card}\n`);
  }
  board(type === "work" ? "hand-in" : type, card);
}
board("leave");
