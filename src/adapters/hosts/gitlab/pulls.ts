import * as z from "zod";
import type { Api } from "../rest/api.ts";
import { type Dialect, UNKNOWN_FORK } from "../rest/dialect.ts";
import { ignoreStatus } from "../rest/http-error.ts";
import { includesName } from "../rest/pull.ts";
import { describe, edit, MergeRequest, read, titles } from "./merge-request.ts";
import { findUser } from "./people.ts";

const Commit = z.object({ id: z.string(), message: z.string(), parent_ids: z.array(z.string()).nullish() });
const Id = z.object({ id: z.number() });

export const pulls = {
  async *search(api, { head, fork, base, state, after }) {
    const filter = { source_branch: head, target_branch: base, state: state === "open" ? "opened" : (state ?? "all") };
    const query = { ...filter, updated_after: after?.toISOString(), order_by: "created_at", sort: "desc" };
    const named = forkNamer(api);
    for await (const request of api.list(MergeRequest, "/merge_requests", query)) {
      // Each fork's name costs a request, which is not spent on one that is not wanted, nor on all of history.
      yield (head ? fork : request.state === "opened") ? await named(request) : describe(request);
    }
  },

  async get(api, id) {
    const request = await read(api, id);
    const verdict = request.state === "opened" ? request.merge_status : undefined;
    const known = verdict === "can_be_merged" || verdict === "cannot_be_merged";
    return { ...(await forkNamer(api)(request)), conflicts: known ? verdict === "cannot_be_merged" : undefined };
  },

  async commits(api, id) {
    const commits = [];
    for (const listed of (await api.all(Commit, `/merge_requests/${Number(id)}/commits`)).reverse()) {
      // Older versions list every commit without its parents.
      const { message, parent_ids } = listed.parent_ids?.length
        ? listed
        : await api.get(Commit, `/repository/commits/${listed.id}`);
      commits.push({ id: listed.id, message, parents: parent_ids ?? [] });
    }
    return commits;
  },

  async create(api, { head, fork, base, title, body, draft }) {
    const json = { source_branch: head, target_branch: base, title: titles.write(title, draft), description: body };
    // One from a fork is made in the fork, and names the project that it goes into.
    const into = fork && { target_project_id: (await api.get(Id, "")).id, allow_collaboration: true };
    return describe(await api.of(fork).write(MergeRequest, "POST", "/merge_requests", { ...json, ...into }));
  },
  blamesBranch: ({ message }) => /branch.*does not exist/i.test(message),

  async update(api, id, { title, body }) {
    // Someone may have marked it ready, or a draft, since the caller read it.
    const json = { title: titles.rewrite(await read(api, id), title), description: body };
    return forkNamer(api)(await api.write(MergeRequest, "PUT", `/merge_requests/${Number(id)}`, json));
  },
  close: (api, id) => edit(api, id, { state_event: "close" }),

  async addLabel(api, id, label) {
    // GitLab would split it at the comma and create each part.
    return !label.includes(",") && includesName((await edit(api, id, { add_labels: label })).labels ?? [], label);
  },
  addReviewer: (api, id, name) => addPerson(api, id, name, "reviewer"),
  addAssignee: (api, id, name) => addPerson(api, id, name, "assignee"),
  async setMilestone(api, id, title) {
    const [milestone] = await api.get(z.array(Id), "/milestones", {
      title,
      state: "active",
      include_ancestors: "true",
    });
    return Boolean(milestone && (await edit(api, id, { milestone_id: milestone.id })).milestone);
  },
} satisfies Partial<Dialect>;

async function addPerson(api: Api, id: string, name: string, role: "reviewer" | "assignee") {
  const user = await findUser(api, name);
  if (!user) return false;
  const before = (await read(api, id))[`${role}s`] ?? [];
  const after = await edit(api, id, { [`${role}_ids`]: [...before, user].map((person) => person.id) });
  if (includesName(after[`${role}s`] ?? [], name)) return true;
  return before.length === 1 && `GitLab's free tier keeps only one ${role}. On another tier, check their access.`;
}

/** A merge request has only the number of its fork. This describes it with the fork's name, asked once for each. */
function forkNamer(api: Api) {
  const names = new Map<number, string>();
  return async (request: z.infer<typeof MergeRequest>) => {
    const [found, project] = [describe(request), request.source_project_id];
    if (!found.fork || !project) return found;
    if (!names.has(project)) {
      const Project = z.object({ path_with_namespace: z.string() });
      const fork = await api.get(Project, `${api.root}/projects/${project}`).catch(ignoreStatus(403, 404));
      names.set(project, fork?.path_with_namespace ?? UNKNOWN_FORK);
    }
    return { ...found, fork: names.get(project) };
  };
}
