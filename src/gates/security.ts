import { isBlob } from "../change/read-blobs.ts";
import { addedSecrets } from "./added-secrets.ts";
import type { Verdict } from "./gate.ts";
import type { GateInput } from "./gate-input.ts";
import { escapingLinks } from "./symlinks.ts";

/** Each also matches as a file, since a symlink in a folder's place would redirect all that is below it. */
const CI_FOLDERS = [
  ...[".github", ".gitea", ".forgejo"].flatMap((host) => [`${host}/workflows`, `${host}/actions`]),
  ".gitlab/ci",
  ".gitlab-ci",
  ".circleci",
  ".buildkite",
  ".woodpecker",
  ".azure-pipelines",
  ".semaphore",
  ".teamcity",
  ".tekton",
  ".ci",
];
const CI_FILE =
  /(?:^|\/)(?:jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml|\.(?:drone|cirrus)\.(?:ya?ml|star|jsonnet)|(?:\.travis|\.woodpecker|\.?appveyor|\.?azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml)$/;

function definesCi(file: string): boolean {
  const path = file.toLowerCase();
  return CI_FILE.test(path) || CI_FOLDERS.some((dir) => `${path}/`.startsWith(`${dir}/`) || dir.startsWith(`${path}/`));
}

/** What this run adds is safe to push, and to run. */
export async function security(input: GateInput): Promise<Verdict> {
  const { added, startTree, baseTree, target } = input;
  // Size comes first and alone, because it bounds what the other rules read.
  const oversize = await tooLarge(input);
  const findings: [code: string, lines: string[]][] = oversize.length
    ? [["change-too-large", oversize]]
    : [
        ["secret-found", await addedSecrets(input)],
        ["protected-path", target.policy.allowCiChanges ? [] : ciChanges(input)],
        ["unsafe-symlink", await unsafeLinks(input)],
      ];

  const [summary, ...rest] = findings.flatMap(([, lines]) => lines);
  if (summary) {
    const code = findings.find(([, lines]) => lines.length)?.[0];
    return { status: "failed", code, summary, detail: rest.slice(0, 50).join("\n") };
  }
  const clean = `${startTree === baseTree ? "Adds" : "The latest revision adds"} no secrets, unsafe links or oversized files`;
  const ci = added.some(({ path }) => definesCi(path));
  return {
    status: "passed",
    summary: `${clean}${ci ? ". Changes CI, as this repository allows." : ", and leaves CI alone."}`,
  };
}

async function tooLarge({ store, added, target: { policy } }: GateInput): Promise<string[]> {
  if (added.length > policy.maxChangedFiles) {
    const some = added.slice(0, 20).map(({ path }) => path);
    return [`The change touches ${added.length} files, and the limit is ${policy.maxChangedFiles}.`, ...some, "…"];
  }
  const files = added.flatMap(({ path, after }) => (isBlob(after) ? { path, id: after.id } : []));
  const sizes = await store.blobSizes(files.map(({ id }) => id));
  return files.flatMap(({ path }, i) =>
    (sizes[i] ?? 0) > policy.maxFileBytes
      ? `${path} has ${sizes[i]} bytes, and the limit is ${policy.maxFileBytes}.`
      : [],
  );
}

function ciChanges({ added }: GateInput): string[] {
  return added
    .filter(({ path }) => definesCi(path))
    .map(({ path }) => `${path} defines CI, which would run with the repository's secrets before any review.`);
}

async function unsafeLinks({ store, added, tree, startTree }: GateInput): Promise<string[]> {
  if (!added.some(({ before, after }) => before?.mode === "120000" || after?.mode === "120000")) return [];
  const old = new Set(await escapingLinks(store, startTree));
  const links = (await escapingLinks(store, tree)).filter((link) => !old.has(link));
  return links.map((link) => `The symlink ${link} leaves the tree.`);
}
