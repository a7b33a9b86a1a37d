import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { servePage } from "../../examples/browser/page-server.ts";
import { sample } from "../../examples/browser/sample.ts";
import { listen } from "../git/engine-fixture.ts";
import { startGitea } from "../support/gitea.ts";
import { debianProgram } from "../support/install.ts";
import { git, tempDir, tempRepository } from "../support/repository.ts";

let gitea: Awaited<ReturnType<typeof startGitea>>;
let site: Awaited<ReturnType<typeof servePage>>;
let browser: Browser;

beforeAll(async () => {
  const executablePath = debianProgram("chromium");
  [gitea, site, browser] = await Promise.all([startGitea(), servePage(), chromium.launch({ executablePath })]);
});
afterAll(() => Promise.all([browser?.close(), site?.stop(), gitea?.stop()]));

async function open(repository: string, token = gitea.token) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  page.setDefaultTimeout(120_000);
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(`${site.url}#${new URLSearchParams({ baseUrl: gitea.url, repository, token })}`);
  return page;
}

const screenshot = (page: Page, name: string) =>
  page.screenshot({ fullPage: true, path: fileURLToPath(new URL(`../../.out/browser/${name}.png`, import.meta.url)) });
const texts = (page: Page, selector: string) => page.locator(selector).allTextContents();
const problemAt = (page: Page, field: string) => page.locator(`label:has([name=${field}]) .problem`).textContent();

async function run(page: Page) {
  await page.getByRole("button", { name: "Run the plan" }).click();
  await page.locator("[name=start]:enabled").waitFor();
  return [...(await texts(page, "#summary")), ...(await texts(page, "#run .problem"))].join(" ");
}

test("a person picks lines, mends the form, runs the plan and reaches each pull request", async () => {
  const repository = await gitea.createRepository("widgets", tempRepository(sample).path);
  const page = await open(repository);
  await page.locator(".line").first().waitFor();
  const releases = ["release/1.8", "release/1.9", "release/1.10", "release/2.0"];
  expect(await texts(page, "#branches label")).toEqual(["feature/dark-mode", "main", ...releases]);
  expect(await texts(page, "#targets label")).toEqual(releases);

  await page.locator("#targets").getByLabel("release/1.9").uncheck();
  await page.fill("[name=title]", " ");
  await page.fill("[name=newLine]", "release/3..0");
  expect(await problemAt(page, "title")).toMatch(/empty|required|blank/);
  expect(await problemAt(page, "newLine")).toContain("..");
  expect(await page.isDisabled("[name=start]")).toBe(true);
  await screenshot(page, "errors");

  await page.fill("[name=title]", "Stop reading past the last item");
  await page.fill("[name=newLine]", "release/3.0");
  expect(await texts(page, ".line h3")).toEqual([
    ...["release/1.8", "release/1.10", "release/2.0"],
    "release/3.0new, from release/2.0",
  ]);
  await screenshot(page, "plan");

  expect(await run(page)).toBe("Done: 1 unchanged, 3 opened.");
  await screenshot(page, "done");
  const pulls = await gitea.api("GET", `repos/${repository}/pulls?sort=oldest`);
  const links = await page.locator(".line a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  const changed = ["release/1.10", "release/2.0", "release/3.0"];
  expect(links).toEqual(changed.map((line) => pulls.find(({ base }) => base.ref === line).html_url));

  const clone = tempDir();
  git(clone, "clone", "--quiet", "--bare", gitea.gitUrl(repository), ".");
  git(clone, "fsck", "--strict");
  for (const { base, head } of pulls) {
    // The executable keeps its mode, so one line is all that differs.
    expect(git(clone, "diff", "--numstat", "--summary", base.ref, head.sha)).toMatch(/^1\t1\t[\w/]+sum\.js$/);
    expect(git(clone, "diff", base.ref, head.sha)).toContain("+  for (let i = 0; i < items.length; i++)");
  }

  expect(await run(page)).toBe("Done: 1 unchanged, 3 opened.");
  expect(await gitea.api("GET", `repos/${repository}/pulls`)).toHaveLength(3);
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot(page, "dark");
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await screenshot(page, "phone");
});

test("outside text stays text, and the scan for secrets runs in the page", async () => {
  const markup = "<img/src=x>";
  const files = { [`${markup.replace("/", " ")}.js`]: "i <= items.length\n" };
  const repository = await gitea.createRepository("odd", tempRepository({ "1.x": files, [markup]: {} }).path);
  const page = await open(repository);
  await page.fill("[name=replace]", `"ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}"`);
  await page.locator(".line").waitFor();
  expect(await run(page)).toBe("Done: 1 failed.");
  expect(await texts(page, ".badge")).toEqual(["secret-found"]);
  expect(await texts(page, ".note")).toEqual([expect.stringContaining("<img src=x>.js")]);
  expect(await texts(page, "#branches label")).toContain(markup);
  await page.locator("#branches").getByLabel(markup).check();
  await page.locator("[name=maintained] .problem").waitFor();
  expect(await page.locator("img").count()).toBe(0);
  expect(await gitea.api("GET", `repos/${repository}/branches`)).toHaveLength(2);
});

test("a refused token is shown at its field", async () => {
  const page = await open("acme/widgets", "not-the-token");
  expect(await problemAt(page, "token")).toMatch(/token/);
  expect(page.url()).toBe(site.url);
});

test("behind a proxy on the page's own origin, a wrong token is an error, and the page's cookies stay home", async () => {
  const contents = `import { isomorphicGit } from "everyline/isomorphic";
    import http from "isomorphic-git/http/web";
    const git = isomorphicGit({ fs: { lstat() {} }, http, dir: "/work" });
    git.listBranches({ url: location.href + "widgets.git", credentials: { username: "bot", password: "wrong" } })
      .catch(({ code }) => document.body.append(Object.assign(document.createElement("output"), { value: code })));`;
  const stdin = { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  const { outputFiles } = await build({ stdin, bundle: true, write: false, logLevel: "error" });
  const cookies: unknown[] = [];
  const url = await listen((request, response) => {
    if (!request.url.includes(".git/")) return void response.writeHead(200, { "set-cookie": "session=1" }).end("App");
    cookies.push(request.headers.cookie);
    // A browser that may send credentials answers this with a sign-in dialog, and waits.
    response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
  });
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(url);
  await page.addScriptTag({ content: outputFiles[0].text });
  expect(await page.locator("output").textContent()).toBe("bad-credentials");
  expect(cookies).toEqual([undefined]);
});
