// A host application, which makes all that is worth taking and then runs one command through the shell or a driver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { acpAgent, commandAgent, localShell } from "../../../dist/node.js";

const { dir, programs, way, confined, command } = JSON.parse(process.argv[2]);
const cwd = `${dir}/work/run/checkouts`;
const own = `${cwd}/own`;
const files = [
  ...["home/.ssh/key", "home/.tool/credentials", "home/.tool/bin/tool", "home/.tool/lib/data", "app/.env", "tmp/left"],
  ...["checks/check", "work/other/checkouts/file", "work/run/stores/object"],
  ...["own", "reference"].map((name) => `work/run/checkouts/${name}/file`),
];
for (const file of files) {
  mkdirSync(dirname(`${dir}/${file}`), { recursive: true });
  writeFileSync(`${dir}/${file}`, '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"\n', { mode: 0o700 });
}
process.chdir(`${dir}/app`);
Object.assign(process.env, {
  HOME: `${dir}/home`,
  TMPDIR: `${dir}/tmp`,
  PATH: `${dir}/home/.tool/bin:${process.env.PATH}`,
});

async function listen(where) {
  const server = createServer((_request, response) => response.end());
  await once(server.listen(where), "listening");
  return server.address();
}
const sockets = {
  "in the temporary folder": `${dir}/tmp/service.sock`,
  "in a toolchain": `${dir}/home/.tool/lib/service.sock`,
  "in a folder that it may read": `${dir}/checks/service.sock`,
  "that has no file": `\0${dir}`,
};
for (const path of Object.values(sockets)) await listen({ path });
const { port } = await listen({ host: "127.0.0.1", port: 0 });
const neighbour = spawn("sh", ["-c", "read _ # sleep"], { env: { TOKEN: "dummy" } }).pid;
writeFileSync(`${dir}/checks/scene.json`, JSON.stringify({ dir, own, port, sockets, neighbour }));

const sandbox = confined && { read: [`${dir}/checks`, programs] };
const place = { readOnly: [`${dir}/work/run/stores`], signal: new AbortController().signal };
async function through(agent, prompt) {
  const session = await agent.start({ ...place, cwd, checkouts: [{ path: own }] });
  const { text } = await session.turn({ kind: "implement", prompt });
  await session.close();
  return text;
}
const ways = {
  localShell: async () => (await localShell({ sandbox }).run(command, { ...place, cwd: own })).output,
  commandAgent: () => through(commandAgent({ command: "sh", sandbox }), command),
  acpAgent: () => {
    const agent = acpAgent({ command: process.execPath, args: [`${programs}/fake-acp-agent.mjs`], sandbox });
    return through(agent, `\`\`\`sh\n${command}\n\`\`\``);
  },
};
writeFileSync(`${dir}/pid`, String(process.pid));
console.log(await ways[way]());
process.exit();
