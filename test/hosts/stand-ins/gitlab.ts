// Follows https://docs.gitlab.com/api/merge_requests/ and, where that is silent, lib/api/merge_requests.rb in GitLab.
import { gitlab } from "everyline/gitlab";
import { type Asked, matches, type Pull, paged, type Reply, type Site, startSite } from "./site.ts";

export async function gitlabStandIn() {
  const site = await startSite({ repository: "acme/tools/widgets", gitUser: "oauth2", answer });
  return { site, host: gitlab({ token: site.token, baseUrl: site.url }) };
}

const isDraft = (title: string) => /^(\[draft\]|\(draft\)|draft:)/i.test(title);
const stored = (description: string) => description.replaceAll("\r", "").trimEnd();

function answer(site: Site, { method, path, query, json }: Asked): Reply {
  const user = (username: string) => ({ id: site.members.indexOf(username) + 1, username });
  if (path === "/api/v4/personal_access_tokens/self") return [200, { scopes: ["api"] }];
  if (path === "/api/v4/users") return [200, site.members.filter((name) => matches(query, "username", name)).map(user)];

  const rest = /^\/api\/v4\/projects\/acme%2Ftools%2Fwidgets(\/.*|)$/.exec(path)?.[1];
  if (rest === undefined) return [404, { message: "404 Project Not Found" }];
  const route = `${method} ${rest.replace(/^(\/merge_requests)\/\d+/, "$1/N").replace(/(branches)\/[^/]+$/, "$1/B")}`;
  const pull = site.pulls[Number(rest.split("/")[2]) - 1];
  if (route.includes("/N") && !pull) return [404, { message: "404 Not found" }];
  if (site.archived && method !== "GET") return [403, { message: "403 Forbidden" }];

  const show = (pull: Pull) => ({
    iid: pull.number,
    web_url: `${site.url}/${site.repository}/-/merge_requests/${pull.number}`,
    state: pull.state === "open" ? "opened" : pull.state,
    title: pull.title,
    description: pull.body || null,
    source_branch: pull.head,
    target_branch: pull.base,
    source_project_id: pull.fork ? 2 : 1,
    target_project_id: 1,
    sha: site.headOf(pull),
    labels: pull.labels,
    reviewers: pull.reviewers.map(user),
    detailed_merge_status: isDraft(pull.title) ? "draft_status" : "mergeable",
  });

  switch (route.trim()) {
    case "GET":
      return [200, { archived: site.archived, merge_requests_access_level: "enabled" }];
    case "GET /repository/branches":
      return paged(site.origin.branches(), query, 20, (name) => ({ name, commit: { id: "0".repeat(40) } }));
    case "GET /repository/branches/B": {
      const name = decodeURIComponent(rest.split("/")[3]);
      const id = site.tip(name);
      return id ? [200, { name, commit: { id } }] : [404, { message: "404 Branch Not Found" }];
    }
    case "GET /merge_requests": {
      const found = site.pulls.filter(
        ({ head, base }) => matches(query, "source_branch", head) && matches(query, "target_branch", base),
      );
      return paged(query.get("sort") === "asc" ? found : found.reverse(), query, 20, show);
    }
    case "POST /merge_requests": {
      const { source_branch: head, target_branch: base, title, description } = json;
      const side = ["source_branch", "target_branch"].find((key) => !site.tip(json[key]));
      if (side) return [400, { message: { [side]: ["does not exist"] } }];
      if (String(title).length > 255) return [400, { message: { title: ["is too long (maximum is 255 characters)"] } }];
      if (Buffer.byteLength(description) > 2 ** 20) return [400, { message: { description: ["is too long"] } }];
      if (site.isOpen(head, base)) {
        return [409, { message: ["Another open merge request already exists for this source branch: !1"] }];
      }
      // The diff, and with it `sha`, is prepared after the reply.
      return [201, { ...show(site.add({ head, base, title, body: stored(description) })), sha: null }];
    }
    case "GET /merge_requests/N":
      return [200, show(pull)];
    case "PUT /merge_requests/N": {
      const ids: number[] | undefined = json.reviewer_ids;
      pull.title = json.title ?? pull.title;
      pull.body = stored(json.description ?? pull.body);
      if (json.add_labels) pull.labels.push(...String(json.add_labels).split(","));
      if (ids) pull.reviewers = ids.map((id) => site.members[id - 1]).slice(0, site.paid ? undefined : 1);
      return [200, show(pull)];
    }
    case "PUT /merge_requests/N/merge":
      if (site.protectedBranches.includes(pull.base)) return [401, { message: "401 Unauthorized" }];
      if (pull.state !== "open" || isDraft(pull.title)) return [405, { message: "405 Method Not Allowed" }];
      if (json.sha && json.sha !== site.headOf(pull)) {
        return [409, { message: "SHA does not match HEAD of source branch" }];
      }
      site.merge(pull, json.squash);
      return [200, show(pull)];
    default:
      return [404, { error: "404 Not Found" }];
  }
}
