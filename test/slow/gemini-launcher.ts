// Runs inside a network namespace that has only loopback. It leads a port to the scripted model's socket, and starts
// Gemini CLI against that port.
import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { pipeline } from "node:stream";

const [socket, ...gemini] = process.argv.slice(2);
if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("Gemini CLI must not have a network here.");

const bridge = createServer((client) => pipeline(client, connect(socket), client, () => {}));
bridge.listen(0, "127.0.0.1", () => {
  const env = { ...process.env, GOOGLE_GEMINI_BASE_URL: `http://127.0.0.1:${bridge.address().port}` };
  spawn(process.execPath, gemini, { env, stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});
