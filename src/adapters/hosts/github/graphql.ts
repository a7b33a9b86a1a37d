import * as z from "zod";
import { EverylineError } from "../../../errors.ts";
import { head, oneLine } from "../../../text/plain.ts";
import type { Api } from "../rest/api.ts";

const Failure = z.object({ errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).min(1) });

/** For the few things that GitHub's REST API lacks. A failure comes with the status 200. */
export async function graphql<T>(api: Api, schema: z.ZodType<T>, query: string, variables = {}): Promise<T> {
  const url = `${api.root.replace(/\/v3$/, "")}/graphql`;
  const reply = await api.write(z.union([Failure, z.object({ data: schema })]), "POST", url, { query, variables });
  if (!("errors" in reply)) return reply.data as T;
  const has = (type: string) => reply.errors.some((error) => error.type === type);
  const code = has("RATE_LIMITED") ? "rate-limited" : has("FORBIDDEN") ? "permission-denied" : "host-failed";
  const words = head(oneLine(reply.errors.map(({ message }) => message).join("; ")), 500);
  throw new EverylineError(code, `GitHub refused (${words}).`, { retryable: code === "rate-limited" });
}
