import { findMissing } from "../../backport/missing/find-missing.ts";
import { renderMissing } from "../../backport/missing/render-missing.ts";
import type { Reply } from "../reply.ts";
import type { Session } from "../session.ts";
import { repositoryOf } from "./find-named.ts";

export interface MissingOptions {
  repository?: string;
  to?: string[];
  since?: string;
  ignore?: string[];
  markdown?: boolean;
}

export async function missing(session: Session, options: MissingOptions): Promise<Reply> {
  const saved = session.config.missing ?? {};
  const input = {
    ...saved,
    repository: repositoryOf(session, options),
    lines: options.to,
    since: options.since ?? saved.since,
    ignore: [...(saved.ignore ?? []), ...(options.ignore ?? [])],
  };
  const found = await findMissing(input, session.repositories, session.connection);
  return { json: found, text: renderMissing(found, { format: options.markdown ? "markdown" : "text" }) };
}
