import * as z from "zod";
import type { Api } from "../rest/api.ts";
import type { Dialect } from "../rest/dialect.ts";
import { ignoreNotFound } from "../rest/http-error.ts";
import { includesName } from "../rest/pull.ts";
import { User } from "./merge-request.ts";

export const DEVELOPER = 30;

const text = z.string().nullish();
const Self = User.extend({ name: text, email: text, commit_email: text, is_admin: z.boolean().optional() });
const Member = z.object({ access_level: z.number(), state: text, membership_state: text });

export const people = {
  async currentUser(api) {
    const { username, name, email, commit_email } = await readSelf(api);
    return { login: username, name: name || username, email: commit_email || email || undefined };
  },
  async canWrite(api, username) {
    const user = await findUser(api, username);
    const role = user && (await roleOf(api, user));
    // A project that is out of reach gives a 404 too, and that is an error.
    if (role === undefined) await api.get(z.unknown(), "");
    return (role ?? 0) >= DEVELOPER;
  },
} satisfies Partial<Dialect>;

export const readSelf = (api: Api) => api.get(Self, `${api.root}/user`);

export async function findUser(api: Api, username: string) {
  const users = await api.get(z.array(User), `${api.root}/users`, { username });
  return users.find((found) => includesName([found.username], username));
}

/** Counts what they inherit from groups. One who is blocked, or waits for approval, has none. */
export async function roleOf(api: Api, { id }: { id: number }): Promise<number | undefined> {
  const member = await api.get(Member, `/members/all/${id}`).catch(ignoreNotFound);
  const active = [member?.state, member?.membership_state].every((state) => (state ?? "active") === "active");
  return active ? member?.access_level : undefined;
}
