// Starts 11.0 from the maintained lines 9.0 and 10.0, and shows the offer to maintain it.
// Run it with: npx tsx examples/new-line.ts
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTask, executePlan, maintainedOffers, planRun, renderReport, taskStatus } from "everyline";
import { localHost, localShell, nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";

const dir = scratchFolder();
const settings = {
  id: "acme/addon",
  defaultBranch: "9.0",
  maintainedBranches: ["9.0", "10.0"],
  branchChecks: { "11.0": { verify: "grep -x 'framework = 11' manifest.toml" } },
};

const task = createTask(
  {
    id: "framework-11",
    title: "Upgrade to framework 11",
    spec: "Make the add-on work with version 11 of the framework.",
    // `newLine` picks the source by version number, so it is 10.0, whatever the default branch or the alphabet says.
    targets: [{ repository: settings.id, branch: "11.0", newLine: true }],
  },
  [settings],
);
const plan = planRun(task, [settings]);
console.log(`11.0 starts from ${task.targets[0].createFrom}.`);
console.log(
  `The agent can read ${plan.references.map(({ ref }) => ref).join(" and ")}, to see how the last upgrade went.`,
);

const remote = {
  host: localHost({ dir: join(dir, "pulls"), remotes: { [settings.id]: sampleRepository() } }),
  git: nativeGit({ dir: join(dir, "work") }),
};
const offers = async () => maintainedOffers(settings, await taskStatus(plan, remote)).join(", ") || "nothing";
console.log(`Offered as maintained before the run: ${await offers()}\n`);

// A script stands in for the model. Use `acpAgent` for a real one.
const agent = scriptedAgent({
  implement({ checkouts: [{ path }] }) {
    writeFileSync(join(path, "manifest.toml"), "framework = 11\n");
    return { "11.0": "Raised the framework in the manifest, as 10.0 did over 9.0." };
  },
});
console.log(renderReport(await executePlan(plan, { ...remote, agent, shell: localShell() })));

// It is only an offer: a person adds the line to `maintainedBranches`, as a person merges the upgrade.
console.log(`\nOffered as maintained after the run: ${await offers()}`);
console.log(`The repository is ${join(dir, "addon.git")}`);

function scratchFolder() {
  const out = fileURLToPath(new URL("../.out", import.meta.url));
  mkdirSync(out, { recursive: true });
  return mkdtempSync(join(out, "new-line-"));
}

function sampleRepository() {
  const cwd = join(dir, "seed");
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull };
  const author = ["-c", "user.name=Example", "-c", "user.email=example@example.invalid"];
  const git = (...args: string[]) => execFileSync("git", [...author, ...args], { cwd, env, stdio: "pipe" });
  mkdirSync(cwd);
  git("init");
  for (const version of [9, 10]) {
    git("checkout", "-b", `${version}.0`);
    writeFileSync(join(cwd, "manifest.toml"), `framework = ${version}\n`);
    git("add", ".");
    git("commit", "-m", `Support framework ${version}`);
  }
  git("clone", "--bare", ".", "../addon.git");
  return join(dir, "addon.git");
}
