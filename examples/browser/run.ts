import { executePlan, type Plan, type RunOptions, type TargetReport } from "everyline";
import { byId, element } from "./dom.ts";
import { showProgress } from "./lines.ts";
import { codeOf, messageOf, outcomeOf } from "./words.ts";

/** How long a request that was on its way at a cancel is given to take effect. */
const SETTLE_MS = 1500;

const say = (text: string) => byId("outcome").replaceChildren(text);
const showNotes = (className: string, texts: readonly string[]) =>
  byId("notes").replaceChildren(...texts.map((text) => element("p", { className, role: "alert" }, text)));

/** Runs the plan, and shows how it goes. The results stay until the next run. */
export async function runAndShow(plan: Plan, options: RunOptions & { signal: AbortSignal }) {
  const { host, signal } = options;
  const progress = showProgress(plan);
  byId("results").hidden = false;
  byId("ran").textContent = `${plan.task.id} in ${plan.targets[0]?.repository}`;
  showNotes("", []);
  say("Running…");
  signal.addEventListener("abort", () => say("Cancelling…"));

  /** A cancel stops the waiting, and not a request that the git host already has. So the host is asked what came of it. */
  async function withPullRequest(report: TargetReport, i: number): Promise<TargetReport> {
    if (report.status !== "failed" || report.error.code !== "cancelled") return report;
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    const query = { repository: report.repository, head: plan.targets[i]?.workBranch ?? "", base: report.branch };
    try {
      const pullRequest = await host.findPullRequest(query, { signal: AbortSignal.timeout(10_000) });
      if (pullRequest?.state !== "open") return report;
      return { ...report, pullRequest, warnings: [...report.warnings, "Its pull request is open all the same."] };
    } catch {
      return { ...report, warnings: [...report.warnings, "It may have a pull request. The site did not say."] };
    }
  }

  try {
    const report = await executePlan(plan, { ...options, onEvent: progress.follow });
    const targets = await Promise.all(report.targets.map(withPullRequest));
    for (const target of targets) progress.finish(target);
    const words = targets.map((target) =>
      target.status === "failed" && target.error.code !== "cancelled" ? "failed" : outcomeOf(target).toLowerCase(),
    );
    const count = (word: string) => `${words.filter((other) => other === word).length} ${word}`;
    say(`${words.includes("cancelled") ? "Stopped" : "Done"}: ${[...new Set(words)].map(count).join(", ")}.`);
    showNotes("warning", report.warnings ?? []);
  } catch (error) {
    byId("lines").replaceChildren();
    const isCancel = codeOf(error) === "cancelled";
    say(`The run ${isCancel ? "was cancelled" : "stopped"} before the agent started.`);
    if (!isCancel) showNotes("problem", [messageOf(error)]);
  }
}
