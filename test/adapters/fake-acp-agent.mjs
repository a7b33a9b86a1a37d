// An agent that speaks the protocol by hand, so that the SDK is tested against the wire and not against itself.
// A prompt that is a JSON array is a list of steps. Any other is read as the agent contract words it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
const say = (text, messageId) =>
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text }, messageId });
let answered;
let heard = "";
/** The steps that are left after a refusal ended the turn. */
let interrupted;
let signedIn = !process.env.SIGNED_OUT;

async function obey(prompt) {
  heard += prompt;
  const command = /```sh\n(.*)\n```/.exec(prompt)?.[1];
  if (!command) return say(/code word is (\S+)\./.exec(heard)?.[1] ?? "OK");
  // As real agents do, it runs tools in a process group of their own.
  const child = spawn(command, { shell: true, detached: true });
  child.stdout.on("data", (data) => say(String(data)));
  await once(child, "close");
}

async function prompt({ prompt: [{ text }] }) {
  const steps = text.startsWith("[") ? JSON.parse(text) : (interrupted ?? [{ obey: text }]);
  interrupted = undefined;
  for (const [i, step] of steps.entries()) {
    if (step.echo) say(text);
    if (step.obey) await obey(step.obey);
    if (step.say) say(step.say, step.id);
    if (step.update) update(step.update);
    if (step.stderr) process.stderr.write(step.stderr);
    if (step.stdout) process.stdout.write(step.stdout);
    if (step.exit) process.exit(step.exit);
    if (step.reply) return step.reply;
    if (step.ask) {
      send({ id: "ask", method: "session/request_permission", params: { sessionId: "s", ...step.ask } });
      const { outcome } = await new Promise((resolve) => (answered = resolve));
      // As in codex-acp, this option ends the turn.
      if (outcome.optionId === "cancel") {
        interrupted = steps.slice(step.insist ? i : i + 1);
        return { result: { stopReason: "cancelled" } };
      }
      say(outcome.optionId ?? outcome.outcome);
    }
  }
  return { result: { stopReason: "end_turn" } };
}

const authMethods = ["chat-gpt", "api-key"].map((id) => ({ id, name: id }));

const methods = {
  initialize: () => ({ result: { protocolVersion: Number(process.env.PROTOCOL ?? 1), authMethods } }),
  // As in codex-acp, a key in the environment counts only after this call.
  authenticate({ methodId }) {
    if (signedIn || methodId !== "api-key") process.exit(7);
    signedIn = Boolean(process.env.OPENAI_API_KEY || process.env.ANY_SIGN_IN);
    return signedIn ? { result: {} } : { error: { code: -32603, message: "OPENAI_API_KEY is not set" } };
  },
  "session/new": () =>
    !signedIn ? { error: { code: -32000, message: "Authentication required" } } : { result: { sessionId: "s" } },
  "session/prompt": prompt,
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (id === "ask") answered(result);
  else if (methods[method]) send({ id, ...(await methods[method](params)) });
});
