import * as z from "zod";
import { EverylineError } from "../../../errors.ts";
import { type RequestContext, type Resend, type RetryPolicy, request } from "./request.ts";

type Query = Record<string, string | number>;

/** One repository's REST API. A path is relative to the repository's own address, unless it is a whole URL. */
export interface Api {
  repository: string;
  get<T>(schema: z.ZodType<T>, path: string, query?: Query): Promise<T>;
  /** Fetches a page only when the one before is used up. */
  list<T>(schema: z.ZodType<T>, path: string, query?: Query): AsyncIterable<T>;
  write<T>(schema: z.ZodType<T>, method: "POST" | "PUT" | "PATCH", path: string, json: object): Promise<T>;
  /** For writes that must not happen twice. */
  guarded(resend: Resend): Api;
  /** For answers that the caller can do without: one short try, and undefined if it fails. */
  optional<T>(ask: (api: Api) => Promise<T>): Promise<T | undefined>;
  /** Whether a request has been redirected, as it is for a repository that has moved. */
  redirected(): boolean;
}

export function createApi(context: RequestContext, root: string, policy: RetryPolicy = {}): Api {
  const { dialect, repository, signal } = context;
  let redirected = false;

  async function call<T>(schema: z.ZodType<T>, method: string, path: string, query: Query, json?: object) {
    const url = new URL(URL.canParse(path) ? path : root + path);
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
    const reply = await request(context, { method, url: url.href, json, ...policy });
    redirected ||= reply.redirected;
    try {
      return { ...reply, value: schema.parse(reply.body ? JSON.parse(reply.body) : undefined) };
    } catch (cause) {
      const message = `${url.origin}${url.pathname} did not answer like ${dialect.name}'s API. Check baseUrl.`;
      throw new EverylineError("host-failed", message, { cause });
    }
  }

  return {
    repository,
    get: async (schema, path, query = {}) => (await call(schema, "GET", path, query)).value,
    write: async (schema, method, path, json) => (await call(schema, method, path, {}, json)).value,
    async *list(schema, path, query) {
      const { parameter, size } = dialect.page;
      for (let page = 1, seen = 0, previous = ""; ; page++) {
        const paged = { ...query, [parameter]: size, page };
        const { value, body, headers } = await call(z.array(schema).nullable(), "GET", path, paged);
        // A server that ignores `page` sends the same page for ever.
        if (!value?.length || body === previous) return;
        yield* value;
        [seen, previous] = [seen + value.length, body];
        if (!(hasNextPage(headers, seen) ?? value.length >= size)) return;
      }
    },
    guarded: (resend) => createApi(context, root, { resend }),
    optional: (ask) => ask(createApi(context, root, { brief: true })).catch(() => void signal?.throwIfAborted()),
    redirected: () => redirected,
  };
}

/** The `next` link is never followed, because behind a proxy its address is often out of reach. */
function hasNextPage(headers: Headers, seen: number): boolean | undefined {
  const [link, next, total] = ["link", "x-next-page", "x-total-count"].map((name) => headers.get(name));
  if (link) return /rel="?next/.test(link);
  if (next !== null) return next !== "";
  if (total) return seen < Number(total);
}

/** A ref's name in a URL's path, with its slashes kept. */
export function refPath(name: string): string {
  return name.split("/").map(encodeURIComponent).join("/");
}
