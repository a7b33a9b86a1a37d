import * as z from "zod";
import type { Api } from "../rest/api.ts";
import type { Dialect } from "../rest/dialect.ts";
import { httpErrorIn, ignoreNotFound } from "../rest/http-error.ts";
import { graphql } from "./graphql.ts";

const User = z.object({ id: z.number(), login: z.string(), name: z.string().nullish() });
const VIEWER = "query { viewer { id: databaseId login name } }";

export const people = {
  async currentUser(api) {
    const { id, login, name } = await api.get(User, `${api.root}/user`).catch(async (error) => {
      // REST has no user for an app's token or a workflow's.
      const httpError = httpErrorIn(error);
      if (httpError?.status !== 403 || httpError.rateLimited) throw error;
      return (await graphql(api, z.object({ viewer: User }), VIEWER)).viewer;
    });
    // GitHub links this address to the user, and takes it even from one who blocks pushes of a private address.
    return { login, name: name || login, email: `${id}+${login}@users.noreply.${siteOf(api)}` };
  },

  async canWrite(api, user) {
    const path = `/collaborators/${encodeURIComponent(user)}/permission`;
    const found = await api.get(z.object({ permission: z.string() }), path).catch(ignoreNotFound);
    // A repository that is out of reach gives a 404 too, and that is an error.
    if (!found) await api.get(z.unknown(), "");
    return found?.permission === "admin" || found?.permission === "write";
  },
} satisfies Partial<Dialect>;

function siteOf({ root }: Api): string {
  const { hostname, pathname } = new URL(root);
  return pathname === "/" ? hostname.replace(/^api\./, "") : hostname;
}
