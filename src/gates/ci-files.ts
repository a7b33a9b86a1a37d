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

/** These services look at the root only. The same name further down is a template or a fixture. */
const AT_THE_ROOT = /^(?:(?:\.travis|bitbucket-pipelines)\.ya?ml|\.cirrus\.(?:ya?ml|star)|buildkite)$/;

/** These can be pointed at any folder. */
const ANYWHERE = [
  /\.gitlab-ci\.ya?ml$/,
  /(?:^|\/)\.drone\.(?:ya?ml|star|jsonnet)$/,
  /(?:^|\/)(?:\.woodpecker|\.?appveyor|\.?azure-pipelines[^/]*)\.ya?ml$/,
  /(?:^|\/)(?:buildkite|buildkite\/pipeline|cloudbuild|buildspec)(?:(?:[._-][^/]*)?\.ya?ml|\.json)$/,
];

/** Not `.txt`, since a `requirements.txt` in a CI folder decides what runs. */
const DOCUMENT = /\.(?:mdx?|markdown|rst|adoc|html?|pdf|png|jpe?g|gif|svg)$/;
const SOURCE =
  /\.(?:java|class|kts?|scala|clj|py|rb|go|rs|[cm]?[jt]sx?|[ch]|cc|[ch]pp|cs|php|swift|lua|vim|el|css|jelly|xml|json|snap|properties|txt)$/;

/** Whether a CI service reads its instructions from this path. */
export function definesCi(file: string): boolean {
  const path = file.toLowerCase();
  const name = path.slice(path.lastIndexOf("/") + 1);
  // GitHub's agentic workflows are written in Markdown.
  if (DOCUMENT.test(name)) return /^\.github\/workflows\/(?!readme\.)[^/]*\.md$/.test(path);
  return (
    isJenkinsfile(name) ||
    [AT_THE_ROOT, ...ANYWHERE].some((pattern) => pattern.test(path)) ||
    CI_FOLDERS.some((dir) => `${path}/`.startsWith(`${dir}/`) || dir.startsWith(`${path}/`))
  );
}

/** `Jenkinsfile.release` and `Jenkinsfile-nightly.groovy` are pipelines. `JenkinsfileTest.groovy` is a class. */
function isJenkinsfile(name: string): boolean {
  return /^jenkinsfile(?:[._-]|[^.]*$)|\.jenkinsfile$/.test(name) && !SOURCE.test(name);
}
