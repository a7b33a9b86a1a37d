import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { localShell } from "everyline/node";
import { onTestFinished, vi } from "vitest";
import { debianProgram } from "../../support/install.ts";
import { tempDir, writeFiles } from "../../support/repository.ts";

debianProgram("bwrap", "bubblewrap");

export const target = { repository: "acme/widgets", branch: "1.x" };

/** Runs one command in a new shell with these options, and in a new folder unless `place` names one. */
export function run(command: string, options = {}, place = {}) {
  return localShell(options).run(command, { cwd: tempDir(), target, signal: new AbortController().signal, ...place });
}

export function setEnv(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A new folder with these files, of which the scripts can be run. */
export function folderWith(files: Record<string, string>) {
  const dir = tempDir();
  writeFiles(dir, files);
  for (const [path, text] of Object.entries(files)) if (text.startsWith("#!")) chmodSync(join(dir, path), 0o755);
  return dir;
}

/** The same, as this process's home for the rest of the test. */
export function homeWith(files: Record<string, string>) {
  const home = folderWith(files);
  setEnv("HOME", home);
  return home;
}

/** An HTTP server on loopback, or on a Unix socket. */
export async function serve(answer = (_request, response) => response.end("served"), path?: string) {
  const server = createServer(answer);
  await once(server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { server, port, host: `127.0.0.1:${port}` };
}
