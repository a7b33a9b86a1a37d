// A host application that calls runCrew, and is killed outright just before or after it records a given event.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCrew } from "../../../dist/crew.js";
import { fileBoard, localHost, localShell, nativeGit } from "../../../dist/node.js";
import { scriptedAgent } from "../../../dist/testing.js";

const [dir, origin, when, type] = process.argv.slice(2);
const store = fileBoard({ dir: join(dir, "board") });
const dieAt = (moment, event) => moment === when && event.type === type && process.kill(process.pid, "SIGKILL");

const report = await runCrew({
  board: {
    read: store.read,
    async append(version, event) {
      dieAt("before", event);
      const result = await store.append(version, event);
      dieAt("after", event);
      return result;
    },
  },
  host: localHost({ dir: join(dir, "pulls"), remotes: { widgets: origin } }),
  git: nativeGit({ dir: join(dir, "work") }),
  shell: localShell({ sandbox: false }),
  agent: scriptedAgent({
    implement({ prompt, checkouts: [{ path }] }) {
      const [, file] = /Add <(\w)>/.exec(prompt);
      writeFileSync(join(path, file), "Done.\n");
      writeFileSync(join(path, "test", `${file}.sh`), `test -f ${file}\n`);
    },
  }),
  repositories: [{ id: "widgets", defaultBranch: "main", checks: { verify: "sh check.sh" } }],
  cards: ["a", "b"].map((id) => ({ id, title: id, spec: `Add <${id}>.`, repository: "widgets" })),
  delivery: "merge",
  workers: 1,
  maxAttempts: 9,
  stagger: 0,
});
process.stdout.write(JSON.stringify(report));
