// An ACP agent that writes $ANSWER to $FILE in each folder that it is asked about, and approves every review.
// With $TURNS it counts its turns there, and with $HANG it never ends one.
import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { FILE, ANSWER, TURNS, HANG } = process.env;
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

/** The folders that are only there to be read refuse it. */
function write(directory) {
  try {
    writeFileSync(`${directory}/${FILE}`, ANSWER);
    return true;
  } catch {
    return false;
  }
}

function reply(prompt) {
  const folders = readdirSync(".").filter((name) => prompt.includes(name));
  if (prompt.includes('"verdicts"')) {
    return { verdicts: folders.map((directory) => ({ directory, verdict: "approve", reason: "It is the same fix." })) };
  }
  const own = folders.filter(write);
  const summary = "This line has its own limit, so the fix keeps it.";
  return { targets: own.map((directory) => ({ directory, changed: true, summary })) };
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
  if (method === "session/new") send({ id, result: { sessionId: "s" } });
  if (method !== "session/prompt") return;
  if (TURNS) appendFileSync(TURNS, `${process.pid} ${process.env.EVERYLINE_TOKEN}\n`);
  if (HANG) return;
  const content = { type: "text", text: JSON.stringify(reply(params.prompt[0].text)) };
  send({
    method: "session/update",
    params: { sessionId: "s", update: { sessionUpdate: "agent_message_chunk", content } },
  });
  send({ id, result: { stopReason: "end_turn" } });
});
