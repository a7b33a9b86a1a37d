import pMap from "p-map";
import type { GateResult } from "../gates/gate.ts";
import { isProven } from "../gates/judge.ts";
import type { PullRequest } from "../ports/git-host.ts";
import { findSecrets } from "../secrets/scan.ts";
import { commitMessage } from "./commit-message.ts";
import { pushBranch } from "./connection.ts";
import { IO_CONCURRENCY, lineOf, nameOf, type Run } from "./context.ts";
import type { Job } from "./job.ts";
import { crashed, failed, type Outcome, type Outcomes } from "./outcome.ts";
import { compose } from "./pull-request/compose.ts";
import { readBody } from "./pull-request/layout.ts";
import { findPullRequest } from "./sight.ts";
import { keyOf, marksAsked, marksDone, type Work } from "./trailers.ts";

/** A tree that has passed its gates. */
export interface Release {
  job: Job;
  tree: string;
  account: string;
  results: GateResult[];
  /** Set where an earlier attempt pushed it: the job's start is then the commit, and only its text is missing. */
  pushed?: Work;
}

interface Staged {
  release: Release;
  commit: string;
  text(existing?: PullRequest): { title: string; body: string };
}

/** Pushes each release and opens or updates its pull request, recording each outcome. */
export async function publish(run: Run, releases: readonly Release[], outcomes: Outcomes): Promise<void> {
  const record = ({ job, results }: Release, outcome: Outcome) =>
    outcomes.set(job.target.directory, { ...outcome, gates: results });

  async function send(release: Release): Promise<Staged[]> {
    const staged = await stage(run, release, outcomes).catch((error) => crashed(run, "host-failed", error));
    const pushed = "status" in staged || release.pushed ? staged : await push(run, staged);
    if (!("status" in pushed)) return [pushed];
    record(release, pushed);
    return [];
  }
  // Pull requests open one at a time, so that their numbers follow the plan.
  for (const staged of (await pMap(releases, send, { concurrency: IO_CONCURRENCY })).flat()) {
    record(staged.release, await open(run, staged).catch((error) => crashed(run, "host-failed", error)));
  }
}

/** Writes the commit and its text, and checks that text, all before anything leaves this machine. */
async function stage(run: Run, release: Release, outcomes: Outcomes): Promise<Staged | Outcome> {
  const { job, tree, account, results, pushed } = release;
  const { task, target, store } = job;
  const asked = marksAsked(task, target);
  const feedback = asked.feedback.filter((mark) => !job.done.includes(mark));
  const work = pushed ?? { ...asked, feedback, reviewedTree: tree };
  const message = pushed ? "" : run.redact(commitMessage(run, target, account, work));
  const { author } = run.options;
  const commit = pushed ? job.start : await store.writeCommit({ tree, parents: [job.start], message, author });

  const setup = await run.mask(target.checks.setup ?? "");
  const story = { task, target, setup, commit, account, results, changes: await store.compare(job.baseTree, tree) };
  const progress = {
    ...(work.spec === asked.spec && { work: keyOf(work) }),
    spec: work.spec,
    done: [...new Set([...job.done, ...marksDone(work)])],
  };
  const text = (existing?: PullRequest) => compose(run, story, progress, { outcomes, existing });

  for (const [name, content] of Object.entries({ ...text(), "commit message": message })) {
    const [secret] = await findSecrets(content);
    if (secret) return failed("secret-found", `The ${name} to be published holds a secret (${secret.kind}).`);
  }
  return { release, commit, text };
}

async function push(run: Run, staged: Staged): Promise<Staged | Outcome> {
  const {
    release: { job },
    commit,
  } = staged;
  const { target, store, expected } = job;
  try {
    // While the agent worked, someone may have merged or closed the pull request, and deleted its branch.
    const now = await findPullRequest(run, target);
    if (now && (now.state !== "open" || !job.resumed)) return outrun(job);
  } catch (error) {
    return crashed(run, "host-failed", error);
  }
  try {
    const { repository, workBranch: branch } = target;
    const result = await pushBranch(run, store, { repository, branch, commit, expected });
    if (result.status === "stale") return outrun(job);
    if (result.status === "refused") {
      return failed("push-rejected", `The remote refused ${branch}: ${await run.mask(result.reason)}`);
    }
  } catch (error) {
    return crashed(run, "push-rejected", error);
  }
  run.emit({ type: "pushed", ...lineOf(target), commit });
  return staged;
}

async function open(run: Run, { release, commit, text }: Staged): Promise<Outcome> {
  const { host } = run;
  const { job, results, pushed } = release;
  const { target } = job;
  const existing = await findPullRequest(run, target);
  if (existing && existing.state !== "open") return outrun(job);
  // Evidence that another attempt has written since this one looked may be for a later commit.
  const evidence = (pullRequest?: PullRequest) => pullRequest && readBody(pullRequest.body)?.record.commit;
  const expected = [undefined, evidence(job.pullRequest), pushed ? undefined : commit];
  if (!expected.includes(evidence(existing))) return outrun(job);

  let pullRequest: PullRequest;
  if (existing) pullRequest = await host.updatePullRequest(existing, text(existing));
  else {
    const { repository, workBranch: head, branch: base } = target;
    const draft = { ...target.pullRequest, repository, head, base, headCommit: commit, ...text() };
    pullRequest = await host.openPullRequest(draft).catch(async (error) => {
      // A create can fail after it took effect, or because a simultaneous attempt got there first.
      const found = await findPullRequest(run, target).catch(() => undefined);
      if (found?.state === "open") return found;
      throw error;
    });
  }

  const warnings = await Promise.all((existing ? [] : (pullRequest.warnings ?? [])).map(run.mask));
  if (!pushed && job.resumed && release.tree === job.startTree) {
    warnings.push("The agent changed no files in this revision.");
  }
  const proven = isProven(results);
  return { status: "opened", commit, pullRequest: { ...pullRequest, headCommit: commit }, proven, warnings };
}

function outrun({ target }: Job): Outcome {
  const message = `The work branch or pull request for ${nameOf(target)} kept changing during the run.`;
  return { status: "failed", error: { code: "push-rejected", message, retryable: true }, outrun: true };
}
