import { GRACE_MS } from "../process/end-tree.ts";
import { CARRIED } from "./backend.ts";

export interface BridgeJob {
  /** Ports on the sandbox's loopback, each with the socket outside that it leads to. */
  ports: { host: string; port: number; socket: string }[];
  /** How many of its own file descriptors the program inherits. */
  descriptors: number;
  /** Whether the sandbox has a process namespace, in which every other process is the program's. */
  alone: boolean;
}

/**
 * The first program in a sandbox, for `node -e`, with a job and a command line as arguments. It opens the ports, runs
 * the command, and gives what that leaves behind a moment to end. It is text so that it survives a host's bundler.
 */
export const BRIDGE = `
const net = require("node:net");
const [json, command, ...args] = process.argv.slice(1);
const { ports, descriptors, alone } = JSON.parse(json);
// Under its usual name, a test script's "killall node" would end it.
process.title = "everyline-bridge";
let asked = false;
process.on("SIGTERM", () => (asked = true));

const open = ({ host, port, socket }) => new Promise((resolve, reject) => {
  net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const outside = net.connect({ path: socket, allowHalfOpen: true });
    client.on("error", () => outside.destroy()).pipe(outside.on("error", () => client.destroy())).pipe(client);
  // Not every machine has IPv6.
  }).on("error", host === "::1" ? resolve : reject).listen(port, host, resolve);
});

function fail(error) {
  require("node:fs").writeSync(2, "Cannot start " + command + " in the sandbox: " + error.message + "\\n");
  process.exit(126);
}

function end(code, signal) {
  const exit = () => process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
  // In its own process namespace the bridge comes second. Without one, a signal to -1 would reach all of the user's programs.
  if (!alone || process.pid !== 2) exit();
  const fs = require("node:fs");
  const others = () => fs.readdirSync("/proc").filter((name) => name > 1 && name != process.pid);
  if (others().length === 0) exit();
  if (!asked) try { process.kill(-1, "SIGTERM"); } catch {}
  setInterval(() => others().length === 0 && exit(), 2);
  setTimeout(exit, ${GRACE_MS});
}

Promise.all(ports.map(open)).then(() => {
  if (asked) process.exit(143);
  const pairs = Object.keys(process.env).filter((name) => name.startsWith("${CARRIED}"));
  const env = Object.fromEntries(pairs.map((name) => /^([^=]*)=(.*)$/s.exec(process.env[name]).slice(1)));
  if (!alone) env.EVERYLINE_PROCESS_TREE = process.env.EVERYLINE_PROCESS_TREE;
  const stdio = Array.from({ length: descriptors }, (_, descriptor) => descriptor);
  require("node:child_process").spawn(command, args, { env, stdio }).on("error", fail).on("exit", end);
}).catch(fail);
`;

export function throughBridge(job: BridgeJob, argv: readonly string[]): string[] {
  return [process.execPath, "-e", BRIDGE, "--", JSON.stringify(job), ...argv];
}
