// `arl lab` as a learner meets it: real JupyterLab in a real browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { solutionOf } from "../../src/course/notebook/solutions.js";
import { packageRoot } from "../../src/host/package.js";
import { nativePaths } from "../../src/runtime/native-files.js";
import { browserPath, expectBrowserFor, launchBrowser } from "../fixtures/browser.js";

expectBrowserFor("JupyterLab");

const trainingCells = [
  `import { bandit, TablePolicy, train } from "agentic-rl-course";
let done = 0;
const trainFor = (updates: number) => train({
  policy: new TablePolicy({ actions: 2 }), environment: bandit([0.2, 0.8]), recipe: "grpo", seed: 1,
  optimizer: { learningRate: 0.1 }, updates,
  onUpdate: () => { if (++done === 3) console.log("under", "way"); },
});`,
  "await trainFor(1e9);",
  'const before = done;\nawait trainFor(5);\nconsole.log("further updates:", done - before, "exactly");',
];

describe.runIf(browserPath)("JupyterLab", () => {
  const patience = { timeout: 200_000 };
  let scratch, workspace, lab, address, browser, page, tourCodeCells;
  const outsideRequests = [];
  const fromKernels = [];
  const answeredKernels = new Set();

  const visible = (selector) => page.locator(`.jp-NotebookPanel:not(.lm-mod-hidden) ${selector}`);

  async function choose(menu, item) {
    await page.getByRole("menuitem", { name: menu, exact: true }).click();
    await page.locator(".lm-Menu-itemLabel").getByText(item, { exact: true }).click();
  }

  async function open(name) {
    await choose("File", "Open from Path…");
    await page.locator(".jp-Dialog input").fill(name);
    await page.locator(".jp-Dialog .jp-mod-accept").click();
  }

  async function kernelIsIdle() {
    await page.getByText("TypeScript | Idle").waitFor();
  }

  /** Saves pictures where ARL_SCREENSHOTS names a folder. */
  async function screenshot(name) {
    if (process.env.ARL_SCREENSHOTS)
      await page.screenshot({ path: join(process.env.ARL_SCREENSHOTS, `${name}.png`) });
  }

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "arl-lab-"));
    workspace = join(scratch, "my notebooks é");
    mkdirSync(workspace);
    mkdirSync(join(scratch, "home"));
    // The tour starts with no outputs, so that any figure in it comes from this run.
    const tour = JSON.parse(readFileSync(join(packageRoot, "notebooks", "00-tour.ipynb"), "utf8"));
    const blank = { outputs: [], execution_count: null };
    const code = tour.cells.filter((cell) => cell.cell_type === "code");
    for (const cell of code) Object.assign(cell, blank);
    tourCodeCells = code.length;
    writeFileSync(join(workspace, "00-tour.ipynb"), JSON.stringify(tour));
    // Chapter 01 has one exercise solved, for the map to count.
    const values = JSON.parse(readFileSync(join(packageRoot, "notebooks", "01-values.ipynb"), "utf8"));
    const answerAt = values.cells.findIndex((cell) => cell.metadata.nbgrader?.solution);
    const [answer, checking] = values.cells.slice(answerAt);
    const imports = values.cells.find((cell) => cell.cell_type === "code");
    const solved = [imports, { ...answer, source: solutionOf(answer.id) }, checking];
    writeFileSync(join(workspace, "01-values.ipynb"), JSON.stringify({ ...values, cells: solved }));
    const cells = trainingCells.map((source, id) => ({
      cell_type: "code",
      id: `c${id}`,
      metadata: {},
      source,
      ...blank,
    }));
    writeFileSync(join(workspace, "training.ipynb"), JSON.stringify({ ...tour, cells }));

    const command = [join(packageRoot, "bin", "arl.js"), "lab", "--no-browser", "--workspace", workspace];
    // Where set-up fell back to wasm, asking for it spares a second attempt and the notice.
    const backend = existsSync(nativePaths().failure) ? { ARL_BACKEND: "wasm" } : {};
    lab = spawn(process.execPath, command, {
      env: { ...process.env, ...backend, HOME: join(scratch, "home") },
    });
    address = await new Promise((found, failed) => {
      let printed = "";
      lab.on("exit", () => failed(new Error(printed)));
      lab.stderr.on("data", (text) => {
        const url = /(http:\/\/127\S+)\s/.exec((printed += text))?.[1];
        if (url) found(new URL(url));
      });
    });

    browser = await launchBrowser();
    page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    page.setDefaultTimeout(60_000);
    page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => {
        fromKernels.push(String(payload));
        if (fromKernels.at(-1).includes("kernel_info_reply"))
          answeredKernels.add(new URL(socket.url()).pathname);
      }),
    );
    page.on("request", (request) => {
      if (/^https?:/.test(request.url()) && !request.url().startsWith(address.origin))
        outsideRequests.push(request.url());
    });
  });

  afterAll(async () => {
    await browser?.close();
    if (lab?.exitCode === null && lab.kill()) await once(lab, "exit");
    rmSync(scratch, { recursive: true });
  });

  test("listens on loopback, and lets nobody in without the token", async () => {
    expect(address.hostname).toBe("127.0.0.1");
    const contents = new URL("/api/contents", address);
    expect((await fetch(contents)).status).toBe(403);
    expect((await fetch(`${contents}${address.search}`)).status).toBe(200);
  });

  test("opens on the course map, with the kernel ready and nothing in the way", patience, async () => {
    await page.goto(address.href);
    await visible("h1").getByText("Agentic reinforcement learning").waitFor();
    await kernelIsIdle();
    await screenshot("course-map");
    expect(await page.locator(".jp-Dialog, .Toastify__toast").count()).toBe(0);
  });

  test("runs the tour to its end, and draws its Plotly figures", { timeout: 500_000 }, async () => {
    await visible("a").getByText("chapter 00, the tour").click();
    await visible("h1").getByText("Tour").waitFor();
    // Until the tour's own kernel has answered, "Idle" may still be that of the course map's.
    await expect.poll(() => answeredKernels.size, { timeout: 60_000 }).toBe(2);
    await kernelIsIdle();
    await choose("Run", "Run All Cells");
    const replies = () => fromKernels.filter((message) => /"msg_type": ?"execute_reply"/.test(message));
    await expect.poll(() => replies().length, { timeout: 400_000 }).toBe(tourCodeCells);
    expect(replies().filter((reply) => !/"status": ?"ok"/.test(reply))).toEqual([]);
    expect(fromKernels.filter((message) => /"name": ?"stderr"/.test(message))).toEqual([]);

    const figure = visible(".js-plotly-plot").filter({ hasText: "The policy finds the best arm" });
    const lines = figure.locator(".scatterlayer path.js-line");
    await lines.first().waitFor({ state: "attached" });
    expect(await lines.count()).toBe(4);
    expect((await lines.first().boundingBox()).width).toBeGreaterThan(300);
    await screenshot("tour");
    // Run All went to the live plot, and nothing here has scrolled since.
    const { y, height } = await figure.boundingBox();
    expect([y + height / 2 > 100, y + height / 2 < 860]).toEqual([true, true]);
  });

  test("fits a figure to its cell, darkens it with the theme, and offers no upload", patience, async () => {
    const holder = visible(".arl-figure").first();
    const spare = async () =>
      Math.round(
        (await holder.boundingBox()).width -
          (await holder.locator("svg.main-svg").first().boundingBox()).width,
      );
    for (const width of [1240, 960]) {
      await page.setViewportSize({ width, height: 860 });
      await holder.scrollIntoViewIfNeeded();
      await expect.poll(async () => Math.abs(await spare()), { timeout: 20_000 }).toBeLessThan(2);
      await screenshot(`figure-${width}`);
    }
    expect((await holder.boundingBox()).width).toBeLessThan(660);
    const buttons = await holder
      .locator(".modebar-btn")
      .evaluateAll((all) => all.map((each) => each.dataset.title));
    expect(buttons).toContain("Zoom");
    expect(buttons.join()).not.toMatch(/Share/);

    const filter = () =>
      holder.evaluate((node) => node.ownerDocument.defaultView.getComputedStyle(node).filter);
    expect(await filter()).toBe("none");
    await choose("Settings", "Theme");
    await page.locator(".lm-Menu-itemLabel").getByText("JupyterLab Dark", { exact: true }).click();
    await expect.poll(filter, { timeout: 20_000 }).toMatch(/^invert/);
    await page.locator("#jupyterlab-splash").waitFor({ state: "detached" });
    await screenshot("figure-dark");
    await choose("Settings", "Theme");
    await page.locator(".lm-Menu-itemLabel").getByText("JupyterLab Light", { exact: true }).click();
    await expect.poll(filter, { timeout: 20_000 }).toBe("none");
    await page.setViewportSize({ width: 1280, height: 860 });
  });

  test("stops a training cell on interrupt, and trains again afterwards", patience, async () => {
    await open("training.ipynb");
    await visible(".jp-Cell").getByText("1e9").waitFor();
    await kernelIsIdle();
    await choose("Run", "Run All Cells");
    await visible(".jp-OutputArea").getByText("under way").waitFor();
    await visible('[data-command="notebook:interrupt-kernel"]').click();
    await visible(".jp-OutputArea").getByText("Interrupted: Stopped by an interrupt.").waitFor();

    await visible(".jp-Cell .jp-InputPrompt").nth(2).click();
    await choose("Run", "Run Selected Cell");
    const report = await visible(".jp-OutputArea").getByText("further updates").textContent();
    await screenshot("interrupt");
    expect(report.trim()).toBe("further updates: 5 exactly");
  });

  test("shows on the map an exercise that was solved and saved", patience, async () => {
    await open("01-values.ipynb");
    await visible(".jp-OutputArea").getByText("Not attempted.").waitFor();
    await kernelIsIdle();
    await choose("Run", "Run All Cells");
    await visible(".jp-OutputArea").getByText("Passed.").waitFor();
    await choose("File", "Save Notebook");
    const saved = () => readFileSync(join(workspace, "01-values.ipynb"), "utf8");
    await expect.poll(saved, patience).toContain("Passed.");

    await open("course-map.ipynb");
    await visible(".jp-OutputArea").getByText("To see your progress").waitFor();
    await kernelIsIdle();
    await visible(".jp-CodeCell .jp-InputPrompt").click();
    await choose("Run", "Run Selected Cell");
    await visible(".jp-OutputArea").getByText("You have passed 1 of the").waitFor();
    expect(await visible(".jp-OutputArea tbody tr").allTextContents()).toEqual([
      expect.stringMatching(/^01 · .*1 of \d/),
    ]);
    await screenshot("progress");
  });

  test("asked nothing of the internet, leaves the user's home alone, and stops on Ctrl-C", async () => {
    expect(outsideRequests).toEqual([]);
    lab.kill("SIGINT");
    expect((await once(lab, "exit"))[0]).toBe(0);
    await expect(fetch(address)).rejects.toThrow();
    expect(readdirSync(join(scratch, "home"))).toEqual([]);
  });
});
