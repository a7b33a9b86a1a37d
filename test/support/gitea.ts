import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { condaPackage, debianProgram } from "./install.ts";
import { gitEnv } from "./repository.ts";

const run = promisify(execFile);
const NOBODY = 65534;

const settings = (dir: string, port: number, pageSize: number) => `
APP_NAME = Gitea
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[actions]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[cors]
ENABLED = true
HEADERS = Authorization,Content-Type,User-Agent
[repository]
ACCESS_CONTROL_ALLOW_ORIGIN = *
[log]
LEVEL = Error
`;

/** Gitea merges into a branch that demands signatures only if it signs the merge, and then only verified commits. */
const signingSettings = (key: string) => `
[repository.signing]
SIGNING_FORMAT = ssh
SIGNING_KEY = ${key}.pub
SIGNING_NAME = Gitea
SIGNING_EMAIL = gitea@example.invalid
MERGES = commitssigned
`;

const sshKeygen = (args: string[], options = {}) =>
  execFileSync(debianProgram("ssh-keygen", "openssh-client"), ["-q", ...args], { ...options, encoding: "utf8" });
const newKey = (path: string, options = {}) => sshKeygen(["-t", "ed25519", "-N", "", "-f", path], options);

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** Gitea does much of its work in queues, after it has answered. */
export async function until<T>(what: string, check: () => Promise<T>) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(100)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** A real Gitea on loopback, with CORS on. `token` is that of `user`, who owns the organisation `acme`. */
export async function startGitea({ pageSize = 50, signs = false } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "everyline-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const [program, config] = [join(dir, "gitea"), join(dir, "app.ini")];
  // Gitea refuses to run as root, and another user may not be able to reach the cache.
  copyFileSync(join(condaPackage("gitea=1.25.5"), "bin/gitea"), program);
  writeFileSync(config, settings(dir, port, pageSize) + (signs ? signingSettings(join(dir, "key")) : ""));
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (account.uid) for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
  const options = { cwd: dir, env: { PATH: process.env.PATH, HOME: dir, USER: "git" }, ...account };
  if (signs) newKey(join(dir, "key"), options);
  const command = (line: string) => run(program, ["--config", config, ...line.split(" ")], options);

  const [user, password] = ["release-bot", "scratch-password"];
  await command("migrate");
  await command(`admin user create --admin --username ${user} --password ${password} --email bot@example.invalid`);
  const token = (await command(`admin user generate-access-token -u ${user} --scopes all --raw`)).stdout.trim();

  const server = spawn(program, ["--config", config, "web"], { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(server, "exit");
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (log += chunk));

  /** Calls the API under /api/v1, and throws unless it succeeds. */
  async function api(method: string, path: string, body?: unknown, authorization = `token ${token}`) {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  await until("Gitea listens", () => {
    if (server.exitCode !== null) throw new Error(`Gitea stopped:\n${log}`);
    return api("GET", "version").catch(() => false);
  });
  await api("POST", "orgs", { username: "acme" });

  /** A URL that git can fetch from and push to, as `user`. */
  const gitUrl = (repository: string) => `http://${user}:${token}@127.0.0.1:${port}/${repository}.git`;

  async function createToken(name: string, scopes: string[]): Promise<string> {
    const body = { name: crypto.randomUUID(), scopes };
    return (await api("POST", `users/${name}/tokens`, body, `Basic ${btoa(`${name}:${password}`)}`)).sha1;
  }

  async function createUser(name: string) {
    const email = `${name}@example.invalid`;
    await api("POST", "admin/users", { username: name, email, password, must_change_password: false });
    return createToken(name, ["all"]);
  }

  /** Gives a function that gets a page or sends a form, for what the API cannot do. */
  async function signIn(name: string) {
    const cookies = new Map<string, string>();
    async function send(path: string, form?: Record<string, string>) {
      const headers = { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") };
      const body = form && new URLSearchParams({ ...form, _csrf: cookies.get("_csrf") ?? "" });
      const response = await fetch(`${url}/${path}`, {
        method: form ? "POST" : "GET",
        headers,
        body,
        redirect: "manual",
      });
      for (const cookie of response.headers.getSetCookie())
        cookies.set(...(cookie.split(/[=;]/, 2) as [string, string]));
      return { status: response.status, page: await response.text() };
    }
    await send("user/login", { user_name: name, password });
    return send;
  }

  return {
    url,
    token,
    user,
    /** Of every user, for signing in with a browser. */
    password,
    api,
    gitUrl,
    createToken,
    /** Makes the private repository `acme/NAME` from the branches of a local one, and gives its id. */
    async createRepository(name: string, localPath: string) {
      const git = async (...args: string[]) => (await run("git", args, { cwd: localPath, env: gitEnv })).stdout.trim();
      const repository = `acme/${name}`;
      const branches = (await git("for-each-ref", "refs/heads")).split("\n").length;
      const defaultBranch = await git("symbolic-ref", "--short", "HEAD");
      await api("POST", "orgs/acme/repos", { name, private: true, default_branch: defaultBranch });
      await git("push", "--quiet", gitUrl(repository), "refs/heads/*:refs/heads/*");
      await until(`${repository} is filled`, async () => {
        if ((await api("GET", `repos/${repository}`)).empty) return false;
        return (await api("GET", `repos/${repository}/branches?limit=1&page=${branches}`))?.length;
      });
      return repository;
    },
    /** Makes a user who has access to nothing, and gives their token. */
    createUser,
    /** Makes a user with this access to a repository. `api` calls the API as them. */
    async addCollaborator(repository: string, name: string, permission?: "read" | "write" | "admin") {
      const token = await createUser(name);
      if (permission) await api("PUT", `repos/${repository}/collaborators/${name}`, { permission });
      return {
        name,
        token,
        api: (method: string, path: string, body?: unknown) => api(method, path, body, `token ${token}`),
      };
    },
    /** Forks a repository for the user whose token this is, and gives the fork's id. */
    async fork(repository: string, token: string): Promise<string> {
      return (await api("POST", `repos/${repository}/forks`, {}, `token ${token}`)).full_name;
    },
    /** Protects the branches that match. `rule` has Gitea's own fields, such as `require_signed_commits`. */
    protect: (repository: string, pattern: string, rule = {}) =>
      api("POST", `repos/${repository}/branch_protections`, { rule_name: pattern, ...rule }),
    /** Resolves a review thread as `user`. The API cannot, so this sends the page's form. */
    async resolveThread(repository: string, commentId: string) {
      const send = await signIn(user);
      await send(repository);
      const { status } = await send(`${repository}/issues/resolve_conversation`, {
        origin: "timeline",
        action: "Resolve",
        comment_id: commentId,
      });
      if (status !== 200) throw new Error(`Resolving comment ${commentId} gave ${status}.`);
    },
    /** Makes an ssh key for a user, and gives its path. Gitea trusts its signatures once the user has signed a token. */
    async addSigningKey(name: string) {
      const key = join(dir, `key-of-${name}`);
      newKey(key);
      const content = readFileSync(`${key}.pub`, "utf8");
      const { fingerprint } = await api("POST", `admin/users/${name}/keys`, { title: "signing", key: content });
      const send = await signIn(name);
      const { page } = await send(`user/settings/keys?${new URLSearchParams({ verify_ssh: fingerprint })}`);
      const [, input] = /readonly[^>]*value="([\da-f]{64})"/.exec(page) ?? [];
      if (!input) throw new Error("Gitea showed no token to sign.");
      const signature = sshKeygen(["-Y", "sign", "-n", "gitea", "-f", key], { input });
      await send("user/settings/keys", { type: "verify_ssh", title: "none", content, fingerprint, signature });
      return key;
    },
    async stop() {
      process.off("exit", kill);
      kill();
      await closed;
      rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
