import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { sandboxSchema } from "../../adapters/sandbox/options.ts";
import type { BoardSettings } from "../../crew/board/events.ts";
import { EverylineError } from "../../errors.ts";
import { parse } from "../../input/parse.ts";
import { repositorySettingsSchema } from "../../task/settings.ts";
import { resolveFolder } from "../guard/state.ts";
import type { Context, Reply } from "./verb.ts";

export interface InitOptions {
  repository: string;
  base: string;
  verify: string;
  install?: string;
  setup?: string;
  tests?: string[];
  env?: string[];
  sandbox: boolean;
  read?: string[];
  write?: string[];
  network?: string[];
  silence: number;
  ageLimit: number;
  attempts: number;
}

export async function init({ board, dir, name }: Context, options: InitOptions): Promise<Reply> {
  const { base, verify, install, setup, tests, env, silence, ageLimit, attempts } = options;
  const address = options.repository.trim();
  if (!address || !verify.trim())
    throw new EverylineError("invalid-options", "--repository and --verify cannot be empty.");
  if (env?.some((variable) => !/^\w+$/.test(variable))) {
    throw new EverylineError("invalid-options", "--env takes names alone. Values stay in each member's environment.");
  }
  // As in git, a colon before any slash makes it a URL. Members run in different folders, so a path must be absolute.
  const isPath = !/^[^/]{2,}:/.test(address);
  const url = isPath ? resolveFolder(address) : address;
  const id = /(\w[\w.-]{0,60}?)(?:\/?\.git)?\/*$/.exec(url)?.[1] ?? "repository";
  const given = { id, defaultBranch: base, checks: { install, setup, verify }, testPaths: tests };
  const repositories = [parse(repositorySettingsSchema, given, "invalid-settings", "settings")];
  const settings: BoardSettings = {
    repositories,
    remotes: { [id]: url },
    env,
    sandbox: sandboxOf(options),
    delivery: "merge",
    silence,
    ageLimit,
    maxAttempts: attempts,
  };
  await board.record(name, (now) =>
    JSON.stringify(now.settings) === JSON.stringify(settings) ? undefined : { type: "configured", settings },
  );

  const warning = isPath ? pathWarning(url, base) : undefined;
  const text = `The board in ${dir} merges into ${base} of ${url}.${warning ? `\nWarning: ${warning}` : ""}`;
  return { json: { dir, settings, warning }, text };
}

function sandboxOf({ sandbox, read, write, network }: InitOptions): BoardSettings["sandbox"] {
  if (!read && !write && !network) return sandbox ? undefined : false;
  if (!sandbox)
    throw new EverylineError("invalid-options", "--no-sandbox cannot go with --read, --write or --network.");
  parse(sandboxSchema, { read, write, network }, "invalid-options", "sandbox");
  // Members run in different folders, and each has a home of its own.
  const stored = (path: string) => (path.startsWith("~") ? path : resolve(path));
  return { read: read?.map(stored), write: write?.map(stored), network };
}

function pathWarning(path: string, base: string): string | undefined {
  if (!existsSync(path)) return `${path} does not exist.`;
  if (!existsSync(join(path, ".git"))) return undefined;
  return `${path} has a working tree, and git refuses a merge into ${base} while that is checked out. Use its remote.`;
}
