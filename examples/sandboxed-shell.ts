// Whoever can write a task can run code in the Shell. This one confines that code with bubblewrap, on Linux.
// Install bubblewrap, then run it with: npx tsx examples/sandboxed-shell.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTask, executePlan, planRun, renderReport, type Shell } from "everyline";
import { localHost, localShell, nativeGit } from "everyline/node";
import { shellContract } from "everyline/testing";
import { sampleAgent, sampleRepository, sampleSettings, sampleTask } from "./sample-repository.ts";

/** A command can write only to its checkout, read only the system's programs and `readOnly`, and reach no network. */
function sandboxedShell(readOnly: string[]): Shell {
  const shell = localShell();
  const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
  const visible = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", ...readOnly];
  return {
    run(command, options) {
      const argv = [
        // Started by root, bubblewrap would keep the capabilities that can make a mount writable again.
        ...["bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"],
        ...["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
        ...["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp"],
        ...visible.flatMap((path) => ["--ro-bind-try", path, path]),
        ...["--bind", options.cwd, options.cwd, "--chdir", options.cwd],
        ...["/bin/sh", "-c", command],
      ];
      return shell.run(argv.map(quote).join(" "), options);
    },
  };
}

const { dir, url } = sampleRepository();
const work = join(dir, "work");
// Git in a checkout reads the object store, which is elsewhere in the engine's folder.
const shell = sandboxedShell([work, process.execPath]);

await Promise.all(shellContract({ shell, dir }).map(({ run }) => run()));
console.log("The sandbox keeps the Shell contract.");

// A task whose command oversteps: it tries to read a file of the host's, and to write beside its checkout.
const notes = join(dir, "notes.txt");
writeFileSync(notes, "Not for tasks.\n");
const overstep = `(cat '${notes}' || touch ../planted) && echo ESCAPED && exit 1; git log -1 && `;
const plan = planRun(createTask({ ...sampleTask, reproduce: overstep + sampleTask.reproduce }, [sampleSettings]), [
  sampleSettings,
]);

const report = await executePlan(plan, {
  host: localHost({ dir: join(dir, "pulls"), remotes: { [sampleSettings.id]: url } }),
  git: nativeGit({ dir: work }),
  agent: sampleAgent,
  shell,
});
console.log(`\n${renderReport(report)}`);
