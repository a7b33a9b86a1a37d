import type { Plan, PlanTarget, RunEvent, TargetReport } from "everyline";
import { byId, element } from "./dom.ts";

const STEPS = ["Check out", "Edit", "Review", "Push", "Pull request"];

/** Shows a row for each target. The function that it gives moves the rows along as a run's events arrive. */
export function showLines(plan: Plan | undefined) {
  const rows = new Map(plan?.targets.map((target) => [target.branch, lineRow(target)]));
  byId("lines").replaceChildren(...[...rows.values()].map(({ node }) => node));

  return (event: RunEvent) => {
    if (event.type === "fetching") for (const row of rows.values()) row.reach(0);
    if (event.type === "checked-out") rows.get(event.branch)?.reach(1);
    if (event.type === "turn-started") {
      for (const { branch } of event.targets) rows.get(branch)?.reach(event.kind === "review" ? 2 : 1);
    }
    if (event.type === "gate-finished" && event.result.gate === "review" && event.result.status === "passed") {
      rows.get(event.branch)?.reach(3);
    }
    if (event.type === "pushed") rows.get(event.branch)?.reach(4);
    if (event.type === "target-finished") rows.get(event.branch)?.finish(event.report);
  };
}

function lineRow({ branch, createFrom, workBranch }: PlanTarget) {
  const steps = STEPS.map((name) => element("li", {}, name));
  const heading = element("h3", {}, branch, element("span", {}, createFrom ? `new, from ${createFrom}` : ""));
  const note = element("p", { className: "note" }, workBranch);
  const badge = element("span", { className: "badge" }, "Planned");
  const node = element(
    "li",
    { className: "line" },
    heading,
    badge,
    element("ol", { className: "track" }, ...steps),
    note,
  );
  node.dataset.status = "planned";

  function reach(step: number) {
    node.dataset.status = "running";
    badge.textContent = "Running";
    for (const [i, item] of steps.entries()) {
      item.className = i < step ? "done" : "";
      item.ariaCurrent = i === step ? "step" : null;
    }
  }

  function finish(report: TargetReport) {
    if (report.status === "failed") {
      badge.textContent = report.error.code;
      note.textContent = report.error.message;
    } else if (report.status === "unchanged") {
      reach(2);
      badge.textContent = "Unchanged";
      note.textContent = report.reason;
    } else {
      reach(STEPS.length);
      const { id, url } = report.pullRequest;
      const label = `${report.status === "merged" ? "Merged" : "Pull request"} #${id}`;
      // The address comes from the git host, and a `javascript:` one would run in this page.
      if (!/^https?:/.test(url)) badge.textContent = label;
      else badge.replaceWith(element("a", { className: "badge", href: url, target: "_blank" }, label));
    }
    node.dataset.status = report.status;
  }

  return { node, reach, finish };
}
