import { rmSync } from "node:fs";
import { join } from "node:path";
import { scriptedAgent } from "everyline/testing";
import { writeFiles } from "../support/repository.ts";
import { project } from "./fixture.ts";

// A tiny project whose runner is a shell script, so that a run takes milliseconds. It prints TAP, or nothing.
export const runner = (tap: boolean, filter = "") => `n=0; bad=0
for t in test/*.sh; do
  ${filter}
  n=$((n+1))
  if sh "$t" >/dev/null 2>&1; then ${tap ? 'echo "ok $n - $t"' : ":"}; else ${tap ? 'echo "not ok $n - $t";' : ""} bad=1; fi
done
${tap ? 'echo "1..$n"' : ""}
exit $bad
`;
export const skipping = (name: string) => `case $t in *${name}*) continue;; esac`;

export const BUG = "answer() { echo 41; }\n";
export const FIX = { "lib.sh": "answer() { echo 42; }\n" };
export const NOTE = { NOTES: "Looked into it.\n" };
export const CATCHES = '. ./lib.sh; test "$(answer)" = 42\n';

export const base = (tap: boolean, more = {}) => ({
  "lib.sh": BUG,
  "check.sh": runner(tap),
  "test/old.sh": "true\n",
  ...more,
});

/** Writes the files, and deletes those that are null. */
export function apply(path: string, files) {
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(join(path, name));
    else writeFiles(path, { [name]: content });
  }
}

/** Runs one line, on which the agent makes these edits and gives this answer. */
export async function judge(files, edits, { checks = {}, settings = {}, task = {}, answer = {}, options = {} } = {}) {
  const made = project({ main: files }, { checks: { verify: "sh check.sh", ...checks }, ...settings }, task);
  const agent = scriptedAgent({
    implement({ checkouts: [{ path }] }) {
      apply(path, typeof edits === "function" ? edits() : edits);
      return { main: answer };
    },
  });
  const [target] = (await made.run(agent, options)).targets;
  const claim = target.error?.code ?? (target.proven ? "proven" : target.tested ? "tested" : "none");
  const kinds = agent.turns.map(({ kind }) => kind);
  return { ...made, target, claim, agent, kinds, body: made.pull("main")?.body };
}
