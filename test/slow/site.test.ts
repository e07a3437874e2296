// `arl site` as a reader meets it: the whole course, built by Sphinx and opened in a real browser.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listMasters } from "../../src/course/notebook/masters.js";
import { packageRoot } from "../../src/host/package.js";
import { masters } from "../course/masters.js";
import { browserPath, expectBrowserFor, launchBrowser } from "../fixtures/browser.js";

const scratch = mkdtempSync(join(tmpdir(), "arl-site-test-"));
const site = join(scratch, "my site é");
const siteUrl = `${pathToFileURL(site).href}/`;
const pages = listMasters().map(({ name }) => (name === "course-map" ? "index.html" : `${name}.html`));
const read = (name) => readFileSync(join(site, name), "utf8");
const patience = 600_000;
let built;

beforeAll(async () => {
  const command = [join(packageRoot, "bin", "arl.js"), "site", "--out", site];
  built = await promisify(execFile)(process.execPath, command, { cwd: scratch });
}, patience);

afterAll(() => rmSync(scratch, { recursive: true }));

test("every notebook becomes a page, with no warning and nothing written elsewhere", () => {
  expect(built.stdout).toBe(`Wrote ${pages.length} pages. Open ${siteUrl}index.html\n`);
  expect(built.stderr).toMatch(/Building \d+ pages ...\n$/);
  expect(readdirSync(site)).toEqual(expect.arrayContaining(pages));
  expect(readdirSync(scratch)).toEqual(["my site é"]);
});

test("every link and asset in the site leads to a file and an anchor that exist", () => {
  const texts = new Map(pages.map((name) => [join(site, name), read(name)]));
  const links = pages.flatMap((name) =>
    [...read(name).matchAll(/<\w+ [^>]*?(?:href|src)="([^"]*)"/g)].map(
      ([, to]) => new URL(to, siteUrl + name),
    ),
  );
  const internal = links.filter(({ protocol }) => protocol === "file:");
  expect(internal.length).toBeGreaterThan(pages.length ** 2);
  const dead = internal.filter((url) => {
    const file = fileURLToPath(url);
    if (!url.href.startsWith(siteUrl) || !existsSync(file)) return true;
    return url.hash && !texts.get(file).includes(`id="${decodeURIComponent(url.hash.slice(1))}"`);
  });
  expect(dead.map(String)).toEqual([]);
});

test("each page's Run link leads to its own notebook, and lab/ names no path of this machine", () => {
  for (const name of pages) {
    const [, notebook] = /href="lab\/lab\/index.html\?path=(.*?)">Run /.exec(read(name));
    expect(notebook).toBe(name.replace("index", "course-map").replace(/html$/, "ipynb"));
    expect(existsSync(join(site, "lab", "files", notebook))).toBe(true);
  }
  const leaks = readdirSync(join(site, "lab"), { recursive: true }).filter((name) => {
    if (!/\.(bin|js|json|txt)$/.test(name)) return false;
    const bytes = readFileSync(join(site, "lab", name));
    const text = name.endsWith(".bin") ? gunzipSync(bytes) : bytes;
    return [packageRoot, scratch].some((path) => text.includes(`${path}/`));
  });
  expect(leaks).toEqual([]);
});

test("no solution, source file or path of this machine is published in the pages", () => {
  const files = readdirSync(site, { recursive: true }).filter((name) => !name.startsWith("lab/"));
  expect(files.filter((name) => /\.(ipynb|ts|py|pickle)\b/.test(name))).toEqual([]);
  for (const name of [...pages, "_static/sections.js"])
    for (const path of [packageRoot, tmpdir()]) expect(read(name).includes(`${path}/`), name).toBe(false);

  // Highlighting and Markdown change the punctuation, so only letters and digits are compared.
  const letters = (text) => text.replace(/[^a-z0-9]/gi, "");
  const region = /BEGIN SOLUTION(.*?)END SOLUTION/gs;
  for (const { file, source } of masters) {
    const page = letters(read(file.replace(/ts$/, "html")).replace(/<[^>]*>|&#?\w+;/g, ""));
    const taught = letters(source.replace(region, ""));
    const solutions = [...source.matchAll(region)].map(([, text]) => letters(text));
    // A chapter may itself show the line that an exercise then asks for.
    const secrets = solutions.filter((solution) => !taught.includes(solution));
    expect(secrets.length, file).toBeGreaterThan(1);
    expect(secrets.filter((secret) => page.includes(secret))).toEqual([]);
    expect(page, file).toContain("Yourcodehere");
    expect(page, file).toContain("Youranswerhere");
  }
});

expectBrowserFor("the site");

describe.runIf(browserPath)("in a browser", { timeout: patience }, () => {
  let browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser?.close());

  /** A tab that fails its test on any error, and on any request from outside `base`, which it blocks. */
  async function openTab(width, base = siteUrl) {
    const page = await browser.newPage({ viewport: { width, height: 860 } });
    page.setDefaultTimeout(60_000);
    const faults = [];
    await page.route(
      ({ href }) => !href.startsWith(base),
      (route) => (faults.push(route.request().url()), route.abort()),
    );
    page.on("requestfailed", (request) => {
      // Leaving a page cancels what it was still loading.
      if (request.failure().errorText !== "net::ERR_ABORTED") faults.push(request.url());
    });
    page.on("pageerror", (error) => faults.push(`${page.url()}: ${error.message}`));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  }

  async function screenshot(page, name) {
    if (process.env.ARL_SCREENSHOTS)
      await page.screenshot({ path: join(process.env.ARL_SCREENSHOTS, `site-${name}.png`) });
  }

  // Laying out every page would take minutes, so one page's MathJax parses the formulas of them all.
  test("MathJax accepts every formula, and no page shows raw LaTeX or Markdown", async () => {
    const page = await openTab(1280);
    await page.goto(`${siteUrl}reading-records.html`);
    for (const name of pages) {
      const { formulas, ...faults } = await page.evaluate(async (html) => {
        await window.MathJax.startup.promise;
        const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
        const formulas = [...article.querySelectorAll(".math:not(.math-wrapper)")];
        const errors = formulas
          .map((formula) => formula.textContent.trim())
          .filter((tex) => {
            const mathMl = window.MathJax.tex2mml(tex.slice(2, -2), { display: tex.startsWith("\\[") });
            // MathJax shows a command that it does not know in red.
            return /<merror|mathcolor="red"/.test(mathMl);
          });
        for (const part of article.querySelectorAll(".math, code, pre, .cell")) part.remove();
        const raw = article.textContent.match(/.{0,30}(\$(?!\d)|\\[a-z(]|\*\*).{0,30}/g) ?? [];
        return { formulas: formulas.length, errors, raw };
      }, read(name));
      expect.soft(faults, name).toEqual({ errors: [], raw: [] });
      if (/^\d\d-|notation/.test(name)) expect.soft(formulas, name).toBeGreaterThan(0);
    }
  });

  test("a chapter's formulas are typeset in MathJax's fonts, and it fits a phone, as the map does", async () => {
    const page = await openTab(390);
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    await page.goto(`${siteUrl}index.html`);
    expect(await width()).toBe(390);
    await page.goto(`${siteUrl}05-ppo.html`);
    const fonts = await page.evaluate(async () => {
      await window.MathJax.startup.promise;
      return (await document.fonts.load("1em MJXTEX-I")).map(({ status }) => status);
    });
    expect(fonts).toEqual(["loaded"]);
    const formulas = await page.locator("article .math:not(.math-wrapper)").count();
    expect(formulas).toBeGreaterThan(20);
    expect(await page.locator("article mjx-container").count()).toBe(formulas);
    expect(await page.locator("mjx-merror").count()).toBe(0);
    expect(await width()).toBe(390);
    await page.locator(".math-wrapper").nth(1).scrollIntoViewIfNeeded();
    await screenshot(page, "phone");
  });

  test("the map leads to a chapter, whose hints unfold and whose plot answers the pointer", async () => {
    const page = await openTab(1280);
    await page.goto(`${siteUrl}index.html`);
    expect(await page.locator("article").textContent()).not.toContain("showProgress");
    await screenshot(page, "map");
    await page.getByRole("link", { name: "chapter 00, the tour", exact: true }).click();

    const hint = page.locator("article details").first();
    await hint.waitFor();
    expect(await hint.locator("p").first().isVisible()).toBe(false);
    await hint.locator("summary").click();
    expect(await hint.locator("p").first().isVisible()).toBe(true);

    const plot = page.locator(".plot").first();
    expect((await plot.locator("svg").boundingBox()).width).toBeGreaterThan(600);
    await plot.hover();
    const lines = plot.locator(".scatterlayer path.js-line");
    await expect.poll(() => lines.count(), { timeout: 60_000 }).toBe(4);
    await plot.locator(".nsewdrag").hover({ position: { x: 2, y: 200 }, force: true });
    await screenshot(page, "plot");
    expect(await plot.locator('.modebar-btn[data-title*="Share" i]').count()).toBe(0);
    await plot.locator('.modebar-btn[data-title="Zoom in"]').click();
    expect(await plot.locator(".js-plotly-plot").evaluate((figure) => figure.layout.xaxis.autorange)).toBe(
      false,
    );
  });

  /** Gives the pages that were found, best first. */
  async function search(page, base, query) {
    await page.goto(`${base}search.html`);
    if (page.viewportSize().width < 600) await page.locator("label.nav-overlay-icon").click();
    await page.locator(".sidebar-search").fill(query);
    await page.keyboard.press("Enter");
    await page.getByText("Search finished").waitFor();
    const links = await page.locator("ul.search li > a").evaluateAll((all) => all.map((a) => a.pathname));
    return links.map((path) => path.split("/").at(-1));
  }

  test("search works from files, puts a subject's own chapter first, and knows a phrase", async () => {
    const page = await openTab(1280);
    expect((await search(page, siteUrl, "conjugate gradients"))[0]).toBe("04-trust-regions.html");
    expect((await search(page, siteUrl, "DAPO"))[0]).toBe("09-dapo.html");
    const found = await search(page, siteUrl, "importance sampling");
    expect(found.length).toBeGreaterThan(0);
    for (const name of found) expect(read(name), name).toMatch(/importance[^]*sampl/i);
    expect(found).not.toContain("00-tour.html");
    expect(await search(page, siteUrl, "<img src=x> (zzz")).toEqual([]);
  });

  test.each([1280, 390])(
    "at %d pixels, excerpts are typeset, and a result opens with its plots whole",
    async (width) => {
      const page = await openTab(width);
      expect(await search(page, siteUrl, "group size")).toContain("07-grpo.html");
      await search(page, siteUrl, "KL");
      await page.locator("ul.search mjx-container").first().waitFor();
      await page.waitForFunction(() => !document.querySelector("ul.search .math:not(:has(mjx-container))"));
      expect(await page.locator("ul.search").textContent()).not.toMatch(/\\[a-z(]|\$/);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      await screenshot(page, `search-${width}`);

      await search(page, siteUrl, "GRPO");
      await page.locator('ul.search a[href^="10-dr-grpo"]').click();
      await page.waitForFunction(() => CSS.highlights.get("search")?.size > 0);
      const plot = page.locator(".plot", { hasText: "GRPO" }).first();
      const saved = await page.evaluate((html) => {
        return [...new DOMParser().parseFromString(html, "text/html").querySelectorAll(".plot svg")].map(
          (svg) => svg.outerHTML,
        );
      }, read("10-dr-grpo.html"));
      expect(saved).toContain(
        await plot
          .locator("svg")
          .first()
          .evaluate((svg) => svg.outerHTML),
      );
      await plot.scrollIntoViewIfNeeded();
      await screenshot(page, `found-${width}`);
    },
  );

  test("search shows excerpts from a server, under any path", async () => {
    const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
    const server = createServer(({ url }, response) => {
      const file = join(site, url.split("?")[0].replace("/course/", ""));
      if (!existsSync(file)) return response.writeHead(404).end();
      response
        .writeHead(200, { "content-type": types[extname(file)] ?? "font/woff" })
        .end(readFileSync(file));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const base = `http://127.0.0.1:${server.address().port}/course/`;
    const page = await openTab(1280, base);
    await search(page, base, "conjugate gradients");
    expect(await page.locator("ul.search .context").first().textContent()).toMatch(
      /conjugate gradients solves|conjugate gradients and/i,
    );
  });
});
