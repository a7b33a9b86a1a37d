import type { HttpClient } from "isomorphic-git";
import * as z from "zod";
import type { GitEngine } from "../../../ports/git-engine.ts";
import { asEverylineError } from "../failures.ts";
import { folder, history, parseOptions } from "../options.ts";
import { anchored, type FileSystem, openDisk } from "./disk.ts";
import { connect } from "./remote.ts";
import { openWorkspace } from "./workspace.ts";

export interface IsomorphicGitOptions {
  /** `node:fs`, `node:fs/promises`, or a `LightningFS`. */
  fs: FileSystem | { promises: FileSystem };
  /** `isomorphic-git/http/node`, or `isomorphic-git/http/web`. */
  http: HttpClient;
  /** Where workspaces are made. It is created if need be. */
  dir: string;
  /** How many commits of each line the agent can see. The default is 50. */
  history?: number | "full";
}

const having = <T>(method: string, message: string) =>
  z.custom<T>((value) => typeof Object(value)[method] === "function", message);
const optionsSchema = z.strictObject({
  fs: z.preprocess((fs) => Object(fs).promises ?? fs, having<FileSystem>("lstat", "must be node:fs or a LightningFS")),
  http: having<HttpClient>("request", "must be isomorphic-git/http/node or isomorphic-git/http/web"),
  dir: folder,
  history,
});

/** The git engine that needs no `git` program, and so runs in a browser too. It speaks HTTP only. */
export function isomorphicGit(options: IsomorphicGitOptions): GitEngine {
  const { fs, dir, ...rest } = parseOptions("isomorphicGit", optionsSchema, options);
  const settings = { dir: anchored(fs, dir), ...rest };

  return {
    listBranches: (remote, { signal } = {}) =>
      connect({ http: settings.http, signal }, remote, "git-upload-pack").then(
        ({ branches }) => branches,
        asEverylineError,
      ),
    open: async (name, { signal } = {}) =>
      openWorkspace(name, { ...settings, disk: await openDisk(fs) }, signal).catch(asEverylineError),
  };
}
