import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { commandAgent } from "everyline/node";
import { expect, onTestFinished, test } from "vitest";
import { agentWorkspace } from "../../adapters/support.ts";
import { debianProgram } from "../../support/install.ts";
import { tempDir } from "../../support/repository.ts";
import { folderWith, run, serve, setEnv } from "./support.ts";

debianProgram("curl");
const fetching = (host: string) => `node -e 'fetch("http://${host}").then((r) => r.text()).then(console.log)'`;
const PROXIED = 'curl -sS --noproxy "" ';

test("a named port on loopback is reached with or without the proxy, and no other is", async () => {
  const [named, other] = [await serve(), await serve()];
  const options = { sandbox: { network: [named.host] } };
  const ways = [
    fetching(named.host),
    fetching(`localhost:${named.port}`),
    PROXIED + named.host,
    `${PROXIED} -p ${named.host}`,
  ];
  expect(await run(ways.join(";"), options)).toEqual({ exitCode: 0, output: "served\nserved\nservedserved" });

  const refusal = `The sandbox refused ${other.host}. To allow it, add it to sandbox.network.`;
  expect((await run(`${PROXIED} -f ${other.host}`, options)).output).toContain(refusal);
  expect((await run(`${PROXIED} -p ${other.host}`, options)).output).toContain(refusal);
  expect((await run(fetching(other.host), options)).output).toContain(`If this machine's ${other.host} is meant`);
});

test("loopback that is named without a port is reached through the proxy", async () => {
  const { host } = await serve();
  expect(await run(`curl -sS ${host}`, { sandbox: { network: ["localhost"] } })).toEqual({
    exitCode: 0,
    output: "served",
  });
});

test("a large body passes whole in both directions, also from a deep temporary folder", async () => {
  const { host } = await serve((request, response) => request.pipe(response));
  const deep = "deep/".repeat(30);
  setEnv("TMPDIR", join(folderWith({ [`${deep}file`]: "" }), deep));
  const sends = ["curl -sS", PROXIED, `${PROXIED} -p`].map((curl) => `${curl} --data-binary @a ${host} | cmp - a`);
  const command = ["head -c 5000000 /dev/urandom > a", ...sends].join(" && ");
  expect(await run(command, { sandbox: { network: [host] } })).toEqual({ exitCode: 0, output: "" });
});

test("a Unix socket is reached where network names it", async () => {
  const socket = join(tempDir(), "service.sock");
  await serve(undefined, socket);
  const command = `curl -sS --unix-socket ${socket} http://localhost/`;
  expect(await run(command, { sandbox: { network: [socket] } })).toEqual({ exitCode: 0, output: "served" });
});

test("the operator's proxy carries what is allowed, and its password stays outside", async () => {
  const site = await serve();
  const asked = [];
  const note = ({ method, url, headers }) =>
    asked.push(`${method} ${url} ${atob(headers["proxy-authorization"].slice(6))}`);
  const proxy = await serve((request, response) => response.end(`relayed ${note(request)}\n`));
  proxy.server.on("connect", (request, client) => {
    note(request);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client
      .on("error", () => {})
      .pipe(connect(site.port, "127.0.0.1"))
      .on("error", () => {})
      .pipe(client);
  });
  // Only that proxy is ever given these names, so none is looked up.
  const url = `http://me:open%20sesame@${proxy.host}`;
  const options = {
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "" },
    sandbox: { network: ["mirror.test", "db.test:5432"] },
  };
  const command = `curl -sS mirror.test/a?b; curl -sSp mirror.test; curl -sS --noproxy '*' db.test:5432; curl -sS other.test; env | grep -c sesame`;
  expect((await run(command, options)).output).toMatch(
    /^relayed 1\nservedservedThe sandbox refused other.test:80.*\n0\n/,
  );
  const targets = ["GET http://mirror.test/a?b", "CONNECT mirror.test:80", "CONNECT db.test:5432"];
  expect(asked).toEqual(targets.map((target) => `${target} me:open sesame`));
});

test("requests that make no sense get an answer, and leave the host application standing", async () => {
  const lines = ["GET / HTTP/1.1", "CONNECT nowhere HTTP/1.1", "GET ftp://localhost/ HTTP/1.1", "nonsense"];
  const send = `for (const line of ${JSON.stringify(lines)}) net.connect(61080, "127.0.0.1").on("data", (d) => { console.log(String(d).slice(9, 12)); }).setTimeout(1000, function () { this.resetAndDestroy(); }).write(line + "\\r\\nhost: a\\r\\n\\r\\n")`;
  const { output } = await run(`node -e '${send}' | grep '^[0-9]*$' | grep . | sort`, { sandbox: { network: [] } });
  expect(output).toBe("400\n502\n502\n502\n");
});

test("an agent's failure names the host that it was refused", async () => {
  const { host } = await serve();
  const agent = commandAgent({ command: "sh", args: ["-c", `${PROXIED} -p ${host}`] });
  const session = await agent.start(agentWorkspace().workspace);
  onTestFinished(session.close);
  await expect(session.turn({ kind: "implement", prompt: "" })).rejects.toThrow(`The sandbox refused ${host}.`);
});

test("tests that start their own server on the same port run side by side, and beside the machine's", async () => {
  const { port } = await serve();
  const script = `require("node:test").test("answers", async () => {
    const server = require("node:http").createServer((_, response) => response.end("own")).listen(${port}, "127.0.0.1");
    await require("node:timers/promises").setTimeout(500);
    const { stdout } = await require("node:util").promisify(require("node:child_process").exec)("curl -sS localhost:${port}");
    server.close();
    require("node:assert").equal(stdout, "own");
  });`;
  const results = await Promise.all(
    [1, 2].map(() => run("node --test", {}, { cwd: folderWith({ "a.test.js": script }) })),
  );
  const passed = { exitCode: 0, output: expect.stringMatching(/pass 1\b/) };
  expect(results).toEqual([passed, passed]);
});

test("npm ci installs a real package through the proxy", async () => {
  const packed = join(tempDir(), "package.tgz");
  execFileSync("tar", ["-czf", packed, "-C", "node_modules", "picomatch"]);
  const tarball = readFileSync(packed);
  const { version } = JSON.parse(readFileSync("node_modules/picomatch/package.json", "utf8"));
  const { host } = await serve((_request, response) => response.end(tarball));
  const dependencies = { picomatch: version };
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const packages = {
    "": { dependencies },
    "node_modules/picomatch": { version, resolved: `http://${host}/picomatch.tgz`, integrity },
  };
  const files = {
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
    ".npmrc": `registry=http://${host}/\naudit=false\nupdate-notifier=false`,
  };
  const command = `npm ci && node -p 'require("picomatch")("*.js")("a.js")'`;
  const result = await run(command, { sandbox: { network: ["127.0.0.1"] } }, { cwd: folderWith(files) });
  expect(result).toEqual({ exitCode: 0, output: expect.stringMatching(/added 1 package.*true\n$/s) });
});

test("a Python virtualenv is made in one command and used in the next", async () => {
  debianProgram("python3");
  const place = { cwd: tempDir() };
  const options = { sandbox: { network: [] } };
  const make = `python3 -m venv --without-pip v && echo 'word = "installed"' > "$(echo v/lib/*/site-packages)/own.py"`;
  expect(await run(make, options, place)).toEqual({ exitCode: 0, output: "" });
  const use = ". v/bin/activate && python -c 'import own, ssl; print(own.word)'";
  expect(await run(use, options, place)).toEqual({ exitCode: 0, output: "installed\n" });
});
