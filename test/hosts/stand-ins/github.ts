// Follows https://docs.github.com/en/rest. test/slow/github.test.ts holds it to GitHub's OpenAPI description.
import { github } from "everyline/github";
import { type Asked, matches, type Pull, paged, type Reply, type Site, startSite } from "./site.ts";

export async function githubStandIn() {
  const site = await startSite({ repository: "acme/widgets", gitUser: "x-access-token", answer });
  return { site, host: github({ token: site.token, baseUrl: site.url }) };
}

const notFound: Reply = [404, { message: "Not Found" }];
const invalid = (error: object): Reply => [422, { message: "Validation Failed", errors: [error] }];

function answer(site: Site, { method, path, query, json }: Asked): Reply {
  const rest = /^\/api\/v3\/repos\/acme\/widgets(\/.*|)$/.exec(path)?.[1];
  if (rest === undefined) return notFound;
  const route = `${method} ${rest.replace(/^\/(pulls|issues)\/\d+/, "/$1/N").replace(/^(\/git\/ref)\/.*/, "$1")}`;
  const pull = site.pulls[Number(rest.split("/")[2]) - 1];
  if (route.includes("/N") && !pull) return notFound;
  if (site.archived && method !== "GET") return [403, { message: "Repository was archived so is read-only." }];

  const show = (pull: Pull) => ({
    number: pull.number,
    html_url: `${site.url}/acme/widgets/pull/${pull.number}`,
    state: pull.state === "open" ? "open" : "closed",
    merged_at: pull.state === "merged" ? "2025-01-01T00:00:00Z" : null,
    draft: pull.draft ?? false,
    title: pull.title,
    body: pull.body || null,
    head: { ref: pull.head, sha: site.headOf(pull), repo: { id: pull.fork ? 2 : 1 } },
    base: { ref: pull.base, sha: "0".repeat(40), repo: { id: 1 } },
    labels: pull.labels.map((name) => ({ name })),
    requested_reviewers: pull.reviewers.map((login) => ({ login })),
  });

  switch (route.trim()) {
    case "GET":
      return [200, { archived: site.archived, owner: { login: "acme" } }];
    case "GET /branches":
      return paged(site.origin.branches(), query, 30, (name) => ({ name }));
    case "GET /git/ref": {
      const sha = site.tip(decodeURIComponent(rest.slice("/git/ref/heads/".length)));
      return sha ? [200, { object: { sha } }] : notFound;
    }
    case "GET /pulls": {
      // A fork can have the same owner, so it passes this filter.
      const wanted = (pull: Pull) =>
        matches(query, "head", `acme:${pull.head}`) &&
        matches(query, "base", pull.base) &&
        (query.get("state") === "all" || pull.state === "open");
      const found = site.pulls.filter(wanted);
      return paged(query.get("direction") === "asc" ? found : found.reverse(), query, 30, show);
    }
    case "POST /pulls": {
      const custom = (message: string) => invalid({ resource: "PullRequest", code: "custom", message });
      const field = ["base", "head"].find((side) => !site.tip(json[side]));
      if (field) return invalid({ resource: "PullRequest", field, code: "invalid" });
      if (site.isOpen(json.head, json.base)) return custom(`A pull request already exists for acme:${json.head}.`);
      if (json.draft && !site.paid) return custom("Draft pull requests are not supported in this repository.");
      if (String(json.body).length > 65_536) return custom("body is too long (maximum is 65536 characters)");
      if (String(json.title).length > 256) return custom("title is too long (maximum is 256 characters)");
      return [201, show(site.add(json))];
    }
    case "GET /pulls/N":
      return [200, show(pull)];
    case "PATCH /pulls/N":
      return [200, show(Object.assign(pull, json))];
    case "POST /issues/N/labels": {
      const labels: string[] = json.labels;
      if (labels.some((name) => name.length > 50))
        return invalid({ resource: "Label", field: "name", code: "invalid" });
      pull.labels.push(...labels);
      return [200, show(pull).labels];
    }
    case "POST /pulls/N/requested_reviewers": {
      const { reviewers = [], team_reviewers = [] } = json as Record<string, string[]>;
      if (
        reviewers.some((name) => !site.members.includes(name)) ||
        team_reviewers.some((slug) => slug !== "security")
      ) {
        return [422, { message: "Reviews may only be requested from collaborators." }];
      }
      pull.reviewers.push(...reviewers);
      return [201, show(pull)];
    }
    case "PUT /pulls/N/merge":
      if (pull.state !== "open" || pull.draft) return [405, { message: "Pull Request is not mergeable" }];
      if (site.protectedBranches.includes(pull.base))
        return [405, { message: "At least 1 approving review is required" }];
      if (json.sha && json.sha !== site.headOf(pull)) {
        return [409, { message: "Head branch was modified. Review and try the merge again." }];
      }
      return [200, { merged: true, sha: site.merge(pull, json.merge_method === "squash"), message: "Merged" }];
    default:
      return notFound;
  }
}
