import { askHost } from "../../backport/events/ask-host.ts";
import { findPullRequest, pullRequestId } from "../../backport/find-pull-request.ts";
import { EverylineError } from "../../errors.ts";
import { parse } from "../../input/parse.ts";
import type { Session } from "../session.ts";

/** The repository that `--repository` names, or the only one. */
export function repositoryOf({ repositories }: Session, options: { repository?: string }): string {
  const ids = repositories.map(({ id }) => id);
  const repository = options.repository ?? (ids.length === 1 ? ids[0] : undefined);
  if (repository) return repository;
  throw new EverylineError("invalid-options", `Say with --repository which one is meant: ${ids.join(", ")}.`);
}

/** The pull request that a number or a URL names, and its repository's settings. */
export function findNamed(session: Session, argument: string, options: { repository?: string }) {
  const id = parse(pullRequestId, argument, "invalid-task", "pull request");
  const repository = id.includes("://") ? options.repository : repositoryOf(session, options);
  return askHost(session.connection, (host) => findPullRequest(host, { repository, id }, session.repositories));
}
