import * as z from "zod";
import { EverylineError } from "../../../errors.ts";
import type { Api } from "../rest/api.ts";
import type { Dialect } from "../rest/dialect.ts";
import { ignoreStatus } from "../rest/http-error.ts";
import { includesName, login } from "../rest/pull.ts";

const User = z.object({ login: z.string(), full_name: z.string().optional(), email: z.string().optional() });
const Team = z.object({ id: z.number(), name: z.string(), units_map: z.record(z.string(), z.string()).nullish() });

const writes = (access = "") => ["write", "admin", "owner"].includes(access);

export const people = {
  async currentUser(api) {
    // It is a 403 without the read:user scope.
    const user = await api.get(User, `${api.root}/user`).catch(ignoreStatus(403));
    return user && { login: user.login, name: user.full_name || user.login, email: user.email || undefined };
  },

  /** Gitea answers the plain question only to admins, and then overlooks a team whose access is set part by part. */
  async canWrite(api, user) {
    // These are all who can write, and also every member of a team that only reads.
    if (!includesName(await api.get(z.array(login), "/assignees"), user)) return false;
    const path = `/collaborators/${encodeURIComponent(user)}/permission`;
    const own = await api.get(z.object({ permission: z.string() }), path).catch(ignoreStatus(403));
    if (writes(own?.permission)) return true;

    const teams = await teamsOf(api, user);
    if (teams.some((team) => team.writes && team.member)) return true;
    const doubts = teams.filter((team) => !team.writes && team.member !== false);
    if (doubts.length === 0) return true;
    if (own && teams.every((team) => !team.writes || team.member === false)) return false;
    const advice = "Give the token the read:organization scope, and put its account in the repository's teams.";
    const cause = `they may only be in the team ${doubts[0]?.name}, which reads`;
    throw new EverylineError(
      "permission-denied",
      `Gitea does not show whether ${user} can write to ${api.repository}: ${cause}. ${advice}`,
    );
  },
} satisfies Partial<Dialect>;

/** The repository's teams. Who is in one is shown only to its members and to the organisation's owners. */
async function teamsOf(api: Api, user: string) {
  // It is a 405 for a repository that a person owns.
  const teams = (await api.get(z.array(Team), "/teams").catch(ignoreStatus(405))) ?? [];
  return Promise.all(
    teams.map(async ({ id, name, units_map }) => {
      const members = await api.all(login, `${api.root}/teams/${id}/members`).catch(ignoreStatus(403, 404));
      return { name, writes: writes(units_map?.["repo.code"]), member: members && includesName(members, user) };
    }),
  );
}
