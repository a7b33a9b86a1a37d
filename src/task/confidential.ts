import type { Task } from "./types.ts";

type Places = Record<"targets" | "references", readonly { repository: string }[]> & { source?: { repository: string } };

/**
 * Makes a task that changes or reads several repositories confidential, unless it says otherwise. One may be private,
 * and the specification and the agent's account would carry its affairs to the others.
 */
export function withConfidentiality<T extends Pick<Task, "confidential">>(
  task: T,
  { targets, references, source }: Places,
): T {
  const repositories = new Set(
    [...targets, ...references, ...(source ? [source] : [])].map(({ repository }) => repository.toLowerCase()),
  );
  return task.confidential === undefined && repositories.size > 1 ? { ...task, confidential: true } : task;
}
