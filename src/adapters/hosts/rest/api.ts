import * as z from "zod";
import { EverylineError } from "../../../errors.ts";
import { type Connection, type Resend, request } from "./request.ts";

type Query = Record<string, string | number>;

/** One repository's REST API. A path is relative to the repository's own address, unless it is a whole URL. */
export interface Api {
  get<T>(schema: z.ZodType<T>, path: string, query?: Query): Promise<T>;
  /** Fetches a page only when the one before is used up. */
  list<T>(schema: z.ZodType<T>, path: string, query: Query): AsyncIterable<T>;
  write<T>(schema: z.ZodType<T>, method: "POST" | "PUT" | "PATCH", path: string, json: object): Promise<T>;
  /** For writes that must not happen twice. */
  guarded(resend: Resend): Api;
}

export function createApi(connection: Connection, root: string, resend?: Resend): Api {
  async function call<T>(schema: z.ZodType<T>, method: string, path: string, query: Query, json?: object) {
    const url = new URL(URL.canParse(path) ? path : root + path);
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
    const { body, headers } = await request(connection, { method, url: url.href, json, resend });
    try {
      return { value: schema.parse(body ? JSON.parse(body) : undefined), headers };
    } catch (cause) {
      const message = `${url.origin}${url.pathname} did not answer like ${connection.dialect.name}'s API. Check baseUrl.`;
      throw new EverylineError("host-failed", message, { cause });
    }
  }

  return {
    get: async (schema, path, query = {}) => (await call(schema, "GET", path, query)).value,
    write: async (schema, method, path, json) => (await call(schema, method, path, {}, json)).value,
    async *list(schema, path, query) {
      // The link only says that there is more. Behind a proxy, its address is often one that we cannot reach.
      for (let page = 1; ; page++) {
        const { value, headers } = await call(z.array(schema).nullable(), "GET", path, { ...query, page });
        yield* value ?? [];
        if (!value?.length || !/rel="next"/.test(headers.get("link") ?? "")) return;
      }
    },
    guarded: (guard) => createApi(connection, root, guard),
  };
}

/** A ref's name in a URL's path, with its slashes kept. */
export function refPath(name: string): string {
  return name.split("/").map(encodeURIComponent).join("/");
}
