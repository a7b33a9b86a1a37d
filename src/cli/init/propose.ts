// First guesses, for a person to correct.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pickLines } from "../../branches/pick-lines.ts";
import type { Checks } from "../../task/types.ts";

const WORD = "(?:releases?|rel|stable|maint|maintenance|support|lts|branch|version|series)";
const LINE = new RegExp(`^(?:${WORD}[-_/]?)?v?\\d+(?:[._-](?:\\d+|x))*(?:[-_/.]${WORD})?$`, "i");

/** The branches that are named like lines, oldest first. */
export function proposeLines(branches: readonly string[], defaultBranch: string): string[] {
  return pickLines(branches, { pattern: LINE }).filter((line) => line !== defaultBranch);
}

/** The first whose file is there wins. */
const PACKAGE_MANAGERS: [file: string, Checks][] = [
  ["pnpm-lock.yaml", { install: "pnpm install --frozen-lockfile", verify: "pnpm test" }],
  ["yarn.lock", { install: "yarn install --frozen-lockfile", verify: "yarn test" }],
  ["package-lock.json", { install: "npm ci", verify: "npm test" }],
  ["package.json", { install: "npm install --no-package-lock", verify: "npm test" }],
];
const OTHER_TOOLS: [file: string, Checks][] = [
  ["Cargo.toml", { verify: "cargo test" }],
  ["go.mod", { verify: "go test ./..." }],
  ["pom.xml", { verify: "mvn --batch-mode verify" }],
  ["gradlew", { verify: "./gradlew check" }],
  ["uv.lock", { install: "uv sync --frozen --no-install-project", verify: "uv run pytest" }],
  ["tox.ini", { verify: "tox -e py" }],
  [
    "pyproject.toml",
    { setup: "python3 -m venv .venv && .venv/bin/pip install -e . pytest", verify: ".venv/bin/pytest" },
  ],
];

export function proposeChecks(root: string): Checks | undefined {
  const has = (file: string) => existsSync(join(root, file));
  const holds = (file: string, pattern: RegExp) => has(file) && pattern.test(readFileSync(join(root, file), "utf8"));
  // `npm init` writes a test script that only fails.
  const hasTestScript = holds("package.json", /"test"\s*:\s*"(?!echo \\"Error: no test)/);
  const found = [...(hasTestScript ? PACKAGE_MANAGERS : []), ...OTHER_TOOLS].find(([file]) => has(file));
  if (found) return found[1];
  const target = ["test", "check"].find((name) => holds("Makefile", new RegExp(`^${name}:`, "m")));
  return target ? { verify: `make ${target}` } : undefined;
}
