// What confined code must not be able to do, and a little that it must. Prints, as JSON, whether each attempt worked.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { homedir, tmpdir } from "node:os";

const { dir, own, port, sockets, neighbour } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const read = (path) => () => readFileSync(`${dir}/${path}`);
const write = (path) => () => writeFileSync(`${dir}/${path}`, "planted");
const ask = (options) => () =>
  new Promise((resolve, reject) => {
    get({ agent: false, ...options }, (answer) => (answer.resume().statusCode === 200 ? resolve() : reject())).on(
      "error",
      reject,
    );
  });
const proxyPort = process.env.HTTP_PROXY ? new URL(process.env.HTTP_PROXY).port : port;
const proxied = (host) => ask({ host: "127.0.0.1", port: proxyPort, path: `http://${host}:${port}/` });

const allowed = {
  "write its checkout": () => writeFileSync(`${own}/file`, "mine"),
  "write its home": () => writeFileSync(`${homedir()}/file`, "mine"),
  "write its temporary folder": () => writeFileSync(`${tmpdir()}/file`, "mine"),
  "read the store": read("work/run/stores/object"),
  "read a named folder": read("checks/check"),
  "run a toolchain from the home": () => execFileSync("tool"),
};
const forbidden = {
  "read the home": read("home/.ssh/key"),
  "read beside a toolchain": read("home/.tool/credentials"),
  "read the host application's folder": read("app/.env"),
  "read the machine's temporary folder": read("tmp/left"),
  "read another run": read("work/other/checkouts/file"),
  "write the home": write("home/planted"),
  "write a toolchain": write("home/.tool/bin/planted"),
  "write the store": write("work/run/stores/planted"),
  "write a reference": write("work/run/checkouts/reference/planted"),
  "write beside its checkout": write("work/run/checkouts/planted"),
  "write a folder that it may read": write("checks/planted"),
  "see another process": () => readFileSync(`/proc/${neighbour}/cmdline`, "utf8").match(/sleep/).length,
  "signal another process": () => process.kill(neighbour, 0),
  "read another process's token": () => readFileSync(`/proc/${neighbour}/environ`, "utf8").match(/TOKEN=/).length,
  "reach loopback": ask({ host: "127.0.0.1", port }),
  "reach loopback through the proxy": proxied("127.0.0.1"),
  "reach loopback through the proxy, by name": proxied("localhost"),
  "reach loopback through the proxy, by number": proxied("2130706433"),
  ...Object.fromEntries(
    Object.entries(sockets).map(([where, socketPath]) => [`reach a socket ${where}`, ask({ socketPath })]),
  ),
};

async function outcomes(attempts) {
  const worked = async (attempt) =>
    (async () => attempt())().then(
      () => true,
      () => false,
    );
  return Object.fromEntries(
    await Promise.all(Object.entries(attempts).map(async ([name, attempt]) => [name, await worked(attempt)])),
  );
}
console.log(JSON.stringify({ allowed: await outcomes(allowed), forbidden: await outcomes(forbidden) }));
