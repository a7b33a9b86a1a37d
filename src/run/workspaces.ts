import type { GitWorkspace } from "../ports/git-engine.ts";
import type { Connection } from "./connection.ts";
import type { Outcomes } from "./outcome.ts";

/** A workspace that no other run shares, named so that a person can find it. */
export function openWorkspace({ git, signal }: Connection, label: string): Promise<GitWorkspace> {
  signal.throwIfAborted();
  const random = [...crypto.getRandomValues(new Uint8Array(5))].map((byte) => byte.toString(16).padStart(2, "0"));
  return git.open(`${label.slice(0, 40)}-${random.join("")}`, { signal });
}

/** Removes all but the failed targets' folders. What cannot be removed is litter, and no reason to lose a report. */
export async function closeWorkspaces(workspaces: readonly GitWorkspace[], outcomes: Outcomes = new Map()) {
  const kept = [...outcomes.values()].flatMap((outcome) => (outcome.status === "failed" && outcome.keptAt) || []);
  await Promise.allSettled(
    workspaces.map((workspace) => workspace.close(kept.filter((path) => path.startsWith(workspace.cwd)))),
  );
}
