import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { EverylineError } from "../../../errors.ts";
import type { PullRequest } from "../../../ports/git-host.ts";
import { digest } from "../../../text/digest.ts";
import { createFile, replaceFile } from "../../whole-file.ts";
import { formatPullFile, type PullFile, parsePullFile } from "./pull-file.ts";

type Pair = Pick<PullRequest, "repository" | "head" | "base">;

export interface StoredPull {
  read(): PullFile;
  readDiff(): Uint8Array | undefined;
  /** Gives false where another process made this one first. */
  create(pull: PullFile, diff: Uint8Array): boolean;
  /** Applies changes to the file as it is now, with nothing awaited between the read and the write. */
  change(changes: Partial<PullFile>, diff?: Uint8Array): void;
  pullRequest(): PullRequest;
}

/** The pull requests of one head and base, numbered from 1 in a folder of their own. */
export function pullFolder(dir: string, { repository, head, base }: Pair) {
  const name = `${slug(repository)}/${slug(head)}-${digest(JSON.stringify([repository, head, base]), 12)}`;
  const folder = join(dir, name);

  function stored(number: number): StoredPull {
    const [path, diffPath] = [join(folder, `${number}.md`), join(folder, `${number}.diff`)];
    const read = () => parsePullFile(new TextDecoder().decode(readFileSync(path)), path);
    return {
      read,
      readDiff: () => (existsSync(diffPath) ? readFileSync(diffPath) : undefined),
      create(pull, diff) {
        if (!createFile(path, formatPullFile(pull))) return false;
        replaceFile(diffPath, diff);
        return true;
      },
      change(changes, diff) {
        if (diff) replaceFile(diffPath, diff);
        replaceFile(path, formatPullFile({ ...read(), ...changes }));
      },
      pullRequest() {
        const { baseCommit, notes, ...fields } = read();
        return { ...fields, repository, head, base, id: `${name}/${number}`, url: pathToFileURL(path).href };
      },
    };
  }

  const files = existsSync(folder) ? readdirSync(folder) : [];
  const numbers = files.filter((file) => /^[1-9]\d*\.md$/.test(file)).map((file) => Number.parseInt(file, 10));
  const last = Math.max(0, ...numbers);
  return {
    newest: last ? stored(last) : undefined,
    next: stored(last + 1),
    byId(id: string): StoredPull {
      const number = numbers.find((other) => id === `${name}/${other}`);
      if (!number) throw new EverylineError("host-failed", `There is no pull request ${id} in ${dir}.`);
      return stored(number);
    },
  };
}

function slug(name: string): string {
  return name.replace(/[^\w.+-]+|^\./g, "-").slice(0, 120);
}
