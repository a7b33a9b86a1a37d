import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fileBoard, serveBoard } from "everyline/node";
import { execa, execaNode } from "execa";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { pageNight } from "../crew/page-night.ts";
import { accepted, added, merged } from "../crew/support.ts";
import { listen } from "../git/engine-fixture.ts";
import { debianProgram } from "../support/install.ts";
import { tempDir } from "../support/repository.ts";

const at = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const MARKUP = `"'></pre></title><img src=x onerror="window.ran=1"><script>window.ran=1</script>${"w".repeat(60)}`;

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: debianProgram("chromium") });
});
afterAll(() => browser?.close());

/** Fails the test on a script's error, and on anything that the page's policy had to refuse. */
async function open(url: string, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1180, height: 800 }, ...options });
  page.setDefaultTimeout(500_000);
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, { requested: requests });
}

async function liveNight(text = "") {
  const night = await pageNight(undefined, text);
  const server = await serveBoard(night.store, { clock: night.clock });
  onTestFinished(server.close);
  return { ...night, server };
}

/** The first address that a program prints. */
function addressFrom(program): Promise<string> {
  return new Promise((resolve, reject) => {
    program.stdout.on("data", (chunk) => String(chunk).includes("http://") && resolve(/http:\S+/.exec(chunk)[0]));
    program.then(({ stdout }) => reject(new Error(stdout)), reject);
  });
}

const shown = (page: Page, text: string) => page.getByText(text, { exact: true }).first().waitFor();
const screenshot = (page: Page, name: string) =>
  page.screenshot({ fullPage: true, path: at(`.out/board/${name}.png`) });

test("the demo's night is watched from its start, and one answer finishes it", async () => {
  const demo = execa("npm", ["run", "-s", "demo:crew", "--", "--watch"], { cwd: at(""), env: { TMPDIR: tempDir() } });
  onTestFinished(() => void demo.stdin.end());
  const page = await open(await addressFrom(demo));
  await shown(page, "Live");
  await page.click("#card-clamp > summary");
  demo.stdin.write("\n");

  await page.locator("#crew .ring").waitFor();
  await shown(page, "11 of 12 cards merged");
  await shown(page, "The shift is closed.");
  expect(await page.textContent("#needs")).toMatch(/Whether prices include tax.*board --dir \S+ answer price 'YOUR/);
  // It was opened before the night began, and has been through most states since.
  expect(await page.innerText("#state-merged #card-clamp")).toMatch(/\+export const clamp.*rejected it.*merged/s);
  expect(await page.evaluate("document.activeElement.parentNode.id")).toBe("card-clamp");
  await page.click("#card-clamp > summary");
  await page.mouse.move(0, 0);
  await screenshot(page, "demo");
  demo.stdin.write("\n");

  await shown(page, "12 of 12 cards merged");
  await shown(page, "Nothing is waiting for you.");
  await page.click("#events a:text('price')");
  await page.locator("#card-price[open]").getByText("answered: Prices include tax").waitFor();
  demo.stdin.end("\n");
  const { stdout } = await demo;
  expect(stdout).toContain("Morning report: 11 of 12 cards merged. The shift is closed.");
  expect(stdout).toMatch(/Parked \(1\)\n {2}price .*\n\nAssumptions \(1\)\n {2}day .*UTC/);
  expect(stdout).toMatch(/clamp +crew-observer .*pass without the change/);
  expect(stdout).toContain("laptop went silent");
  expect(stdout).toMatch(/merged +words.*claimed +slug.*merged +slug.*claimed +anchor/s);
  expect(stdout).toMatch(/Morning report since \S+: 1 of 1 cards merged/);
});

test("an update keeps focus, the reader's place, the selection and what is open, also of a card that moves", async () => {
  const { server, board } = await liveNight();
  const page = await open(server.url, { viewport: { width: 1180, height: 500 } });
  await shown(page, "Live");
  await page.click("#card-empty-key > summary");
  await page.click("#card-empty-key .run summary");
  await page.evaluate("getSelection().selectAllChildren(document.querySelector('#card-empty-key ins'))");
  const top = (id: string) => page.evaluate(`Math.round(document.getElementById("${id}").getBoundingClientRect().top)`);
  const before = await top("card-empty-key");
  for (let n = 0; n < 30; n++) await board.record("person", added(`new-${n}`));
  await page.locator("#card-new-29").waitFor();
  expect(Math.abs((await top("card-empty-key")) - before)).toBeLessThanOrEqual(1);
  expect(await page.locator("#card-empty-key[open] .run[open] > summary:focus").count()).toBe(1);
  expect(await page.evaluate("String(getSelection())")).toContain("An empty key is still a key.");

  await page.focus("#card-charset > summary");
  await page.keyboard.press("Enter");
  const moving = await top("card-charset");
  await board.record("obs", accepted("charset", 5));
  await board.record("lead", merged("charset", 5));
  await page.locator("#state-merged #card-charset[open] > summary:focus").waitFor();
  expect(Math.abs((await top("card-charset")) - moving)).toBeLessThanOrEqual(1);

  await page.click("#card-null-proto > summary");
  await page.locator("#card-null-proto").getByText("added it").waitFor();
  const fresh = await open(server.url);
  const rows = (page: Page) => page.locator("h1, h3, .card > summary, #side").allTextContents();
  expect(await rows(page)).toEqual(await rows(fresh));

  await server.close();
  await shown(page, "Not live: the server does not answer");
});

test("the keyboard reaches a card and copies a command", async () => {
  const { server } = await liveNight();
  const page = await open(server.url, { permissions: ["clipboard-read", "clipboard-write"] });
  const tabTo = async (selector: string) => {
    for (let n = 0; n < 30 && !(await page.locator(`${selector}:focus`).count()); n++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
  };
  await tabTo("#needs button");
  await shown(page, "Copied");
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe("everyline board answer dates 'YOUR ANSWER'");
  await tabTo("#assumptions a");
  await page.locator("#card-commas[open] > summary:focus").waitFor();
});

test("markup on the board is shown as text, and fits a phone in light and dark", async () => {
  const { server } = await liveNight(MARKUP);
  const page = await open(server.url, { viewport: { width: 320, height: 700 } });
  await page.evaluate("for (const one of document.querySelectorAll('details')) one.open = true");
  expect(await page.innerText("#needs")).toContain(MARKUP);
  expect(await page.evaluate("[window.ran, document.images.length, document.scripts.length]")).toEqual([
    undefined,
    0,
    1,
  ]);
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    backgrounds.push(await page.evaluate("getComputedStyle(document.body).backgroundColor"));
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(320);
  }
  expect(backgrounds).toEqual(["rgb(247, 246, 242)", "rgb(18, 20, 23)"]);
});

test("a page on another origin can neither read it nor frame it", async () => {
  const { server } = await liveNight();
  const other = await listen((_, response) => response.end(`<!doctype html><iframe src="${server.url}"></iframe>`));
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(other.replace("127.0.0.1", "localhost"));
  expect(
    await page.evaluate(
      (url) =>
        fetch(url).then(
          () => "read",
          () => "refused",
        ),
      server.url,
    ),
  ).toBe("refused");
  expect(await page.frames()[1].content()).not.toContain("acme/widgets");
});

test("the command serves and saves the page, whose commands a shell reads as they are meant", async () => {
  const cwd = tempDir();
  const dir = join(cwd, "it's a $board!");
  await pageNight(fileBoard({ dir }));
  const board = (...args: string[]) => execaNode(at("dist/cli.js"), ["board", "--dir", dir, ...args], { cwd });
  await board("report", "--html", "night.html");
  expect((await board("report", "--html")).stdout).toMatch(/^<!doctype html>.*lib\/parse.js/s);
  const saved = await open(`${pathToFileURL(join(cwd, "night.html"))}#card-empty-key`);
  await saved.locator("#card-empty-key ins").first().waitFor();
  expect(saved.requested).toHaveLength(1);

  const serving = board("serve", "--port", "0");
  onTestFinished(() => void serving.kill());
  const page = await open(await addressFrom(serving));
  const command = await page.textContent("#need-card-dates code");
  const { stdout: words } = await execa("sh", ["-c", `printf '%s\\n' ${command}`], { lines: true });
  expect(words).toEqual(["everyline", "board", "--dir", dir, "answer", "dates", "YOUR ANSWER"]);
  await board("reopen", "dates");
  await page.locator("#state-open #card-dates").waitFor();
  serving.kill("SIGINT");
  expect((await serving).exitCode).toBe(0);
});

test("no other verb loads the page", () => {
  const loaded = new Set([/"\.\/(main-\w+\.js)"\)\)\.runBoard/.exec(readFileSync(at("dist/cli.js"), "utf8"))[1]]);
  const source = (file: string) => readFileSync(at(`dist/${file}`), "utf8");
  for (const file of loaded)
    for (const [, next] of source(file).matchAll(/(?:from|import) "\.\/(\S+)"/g)) loaded.add(next);
  expect([...loaded].filter((file) => source(file).includes("function morningReport"))).toHaveLength(1);
  expect([...loaded].filter((file) => /<!doctype|from "node:http"/.test(source(file)))).toEqual([]);
});
