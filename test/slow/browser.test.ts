// The course that runs in a browser, as a learner meets it: in Chromium, from a plain file server, under a path.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { checkOutputs } from "../../dist/course/notebook/execute.js";
import { parseNotebook } from "../../dist/course/notebook/format.js";
import { writeRunnableCourse } from "../../dist/course/site/runnable.js";
import { installSiteTools } from "../../dist/setup/optional-tools.js";
import { courseModel } from "../../src/course/stored-run.js";
import { packageRoot } from "../../src/host/package.js";
import { editionOf } from "../../src/setup/editions.js";
import { modelFiles } from "../../src/lm/files/hub.js";
import { browserPath, expectBrowserFor, launchBrowser, launchWithProfile } from "../fixtures/browser.js";
import { cellOf, codeCell, readGrades, readNotebook, sourceOf } from "../fixtures/classroom.js";
import { scratchFolder } from "../fixtures/files.js";
import * as lab from "../fixtures/runnable-course.mjs";
import { startKernel } from "../kernel/kernel.js";

const folder = mkdtempSync(join(tmpdir(), "arl-browser-test-"));
const tour = "00-tour.ipynb";
const softmax = `function armProbabilities(logits: number[]): number[] { const weights = logits.map((logit) => Math.exp(logit - Math.max(...logits))); return weights.map((weight) => weight / sum(weights)); }`;
const arl = (...args) =>
  execFileSync(process.execPath, [join(packageRoot, "bin", "arl.js"), ...args], { stdio: "pipe" });
/** A package's frames name its files, which a browser has as one bundle. */
const withoutFiles = (traceback) => traceback?.map((line) => line.replace(/ \(\S+\.js:\d+:\d+\)$/, ""));
const soon = { timeout: 120_000 };

expectBrowserFor("the course in a browser");

describe.runIf(browserPath)("in a browser", () => {
  let browser;
  beforeAll(async () => {
    await writeRunnableCourse(await installSiteTools(), packageRoot, join(folder, "lab"));
    browser = await launchBrowser();
  }, 600_000);
  afterAll(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });

  /** A new reader, whose test fails on any error in the page, and on any request from outside the site. */
  async function visit(root = folder, profile?) {
    const site = await lab.serveSite(root, { ARL_CLAIMS: "strict" });
    const context = await (profile ? launchWithProfile(profile) : browser.newContext());
    context.setDefaultTimeout(soon.timeout);
    const faults = [];
    await context.route(
      ({ href, protocol }) => protocol.startsWith("http") && !href.startsWith(site.base),
      (route) => (faults.push(route.request().url()), route.abort()),
    );
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => dialog.accept());
    onTestFinished(async () => {
      await context.close();
      site.close();
      expect(faults).toEqual([]);
    });
    const open = (name) => lab.openNotebook(page, site.base, name);
    return { site, page, open, run: (code) => lab.execute(page, code) };
  }

  /** Types over the cell with this nbgrader id, runs it and the check after it, and gives what the check says. */
  async function answer(page, id, code) {
    const index = (await lab.shownNotebook(page)).cells.findIndex(
      (cell) => cell.metadata.nbgrader?.grade_id === id,
    );
    await page.evaluate(async (index) => {
      const notebook = window.jupyterapp.shell.currentWidget.content;
      await notebook.scrollToItem((notebook.activeCellIndex = index), "center");
    }, index);
    await page.locator(".jp-Notebook:visible .jp-mod-active .cm-content").click();
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText(code);
    await lab.command(page, "notebook:run-cell-and-select-next");
    await lab.command(page, "notebook:run-cell");
    return JSON.stringify((await lab.shownNotebook(page)).cells[index + 1].outputs);
  }

  const saved = (page) =>
    page.waitForFunction(() => !window.jupyterapp.shell.currentWidget.context.model.dirty);
  const stop = (page) => page.locator('[data-command="notebook:interrupt-kernel"]:visible').first().click();

  /** Presses Stop once the code has printed "now". */
  async function stopped(page, code) {
    await page.evaluate(() => {
      window.printed = "";
      const { iopubMessage } = window.jupyterapp.shell.currentWidget.sessionContext;
      iopubMessage.connect((_, { content }) => (window.printed += content.text ?? ""));
    });
    const running = lab.execute(page, code);
    const early = await Promise.race([running, page.waitForFunction(() => window.printed.includes("now"))]);
    expect(early.text).toBeUndefined();
    await stop(page);
    return { running };
  }

  test("the tour and the first lab run to their ends, and the tour takes under 25 MB", async () => {
    const { site, page, open } = await visit();
    for (const name of [tour, "lab-1-reinforce.ipynb"]) {
      await open(name);
      const pictures = (await lab.shownNotebook(page)).cells.flatMap(({ outputs = [] }) =>
        outputs.flatMap(({ data }) => [data?.["image/svg+xml"]]),
      );
      expect(new Set(pictures.map((picture) => typeof picture))).toEqual(new Set(["string", "undefined"]));
      const notebook = parseNotebook(JSON.stringify(await lab.runAll(page)), name);
      checkOutputs(notebook, name);
      const kinds = ({ cells }) =>
        cells.map(({ outputs }) => outputs?.map(({ data }) => Object.keys(data ?? {}).sort()));
      expect(kinds(notebook)).toEqual(kinds(readNotebook(packageRoot, "notebooks", name)));
      if (name === tour) expect(site.bytes).toBeLessThan(25e6);
    }
  });

  test("a learner fails, passes, stops a run, reloads, finds their work, and is graded on the download", async () => {
    const { page, open, run } = await visit();
    await open(tour);
    await page.getByText("Clearing this site's data deletes it").waitFor();
    await run('import { bandit, check, sum, TablePolicy, train } from "agentic-rl-course";');
    const id = "arm-probabilities";
    expect(
      await answer(page, id, "function armProbabilities(logits: number[]) { return logits; }"),
    ).toContain("Not yet");
    expect(await answer(page, id, "function armProbabilities(): number[] { for (;;); }")).toMatch(
      /Not yet.*(finish|loop)/,
    );
    expect(await answer(page, id, softmax)).toContain("Passed");
    expect((await run('revealSolution("expected-reward")')).text).toContain("function expectedReward");

    for (const endless of [
      'console.log("now"); for (;;) turns++;',
      'await train({ policy: new TablePolicy({ actions: 2 }), environment: bandit([0, 1]), updates: 1e6, seed: 0, optimizer: { learningRate: 0.1 }, recipe: "grpo", onUpdate: () => { if (++turns === 1) console.log("now"); } });',
    ]) {
      const { running } = await stopped(page, `let turns = 0; ${endless}`);
      expect(await running).toMatchObject({ status: "error", evalue: "Stopped by an interrupt." });
      const { text } = await run("turns");
      expect(Number(text)).toBeGreaterThan(0);
      expect((await run("await new Promise((resolve) => setTimeout(resolve, 200)); turns")).text).toBe(text);
    }

    await saved(page);
    await open("course-map.ipynb");
    const progress = await run('import { showProgress } from "agentic-rl-course"; showProgress();');
    expect(progress.text).toContain("You have passed 1 of");
    await open(tour);
    // Text that the driver inserts in Firefox arrives between two line breaks.
    const typed = browser.browserType().name() === "firefox" ? `\n${softmax}\n` : softmax;
    expect(sourceOf(cellOf(await lab.shownNotebook(page), id))).toBe(typed);

    const assignment = join(scratchFolder(), "week");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      lab.command(page, "docmanager:download"),
    ]);
    arl("assign", "00", "--out", assignment);
    await download.saveAs(join(assignment, "submitted", "learner", download.suggestedFilename()));
    arl("grade", assignment);
    const marks = Object.entries(readGrades(assignment).learner).filter(([name]) =>
      /arm-prob|expected-reward/.test(name),
    );
    expect(marks.map(([, mark]) => Number(mark))).toEqual([1, 0]);
  });

  test("a second Stop ends what is stuck in a package's code, and the kernel starts again", async () => {
    const { page, open, run } = await visit();
    await open("notation.ipynb");
    const { running } = await stopped(page, 'const kept = 1; console.log("now"); (0, eval)("for (;;);");');
    await page.waitForFunction(() => window.printed.includes("Stop again"));
    await stop(page);
    expect((await running).evalue).toContain("The kernel was restarted");
    expect((await run("kept")).evalue).toBe("Cannot find name 'kept'.");
  });

  test("a cell means the same as in the native kernel", async () => {
    const { page, open, run } = await visit();
    await open("notation.ipynb");
    const helper =
      "export const twice = (x: number): number => {\n  if (x < 0) throw new RangeError('No.');\n  return 2 * x;\n};";
    const home = scratchFolder();
    writeFileSync(join(home, "helper.ts"), helper);
    await lab.saveFile(page, "helper.ts", helper);
    const example = readFileSync(join(packageRoot, "data", "examples", "conversations.jsonl"), "utf8");
    const packed = gzipSync(Buffer.from(`\uFEFF${example}`, "utf16le"));
    writeFileSync(join(home, "chats.gz"), packed);
    await lab.saveFile(page, "chats.gz", packed);
    const kernel = await startKernel(home, { ARL_BACKEND: "wasm" });
    onTestFinished(() => kernel.stop());
    let refused = 0;
    for (const code of [
      'import { bandit, Random, ready, runJavaScript, TablePolicy, tf, toDataFrame, train } from "agentic-rl-course";',
      'await train({ policy: new TablePolicy({ actions: "two" }) });',
      "tf.tensor2d([[1, 2]]).matMul(3);",
      "document.title",
      'await ready(); const random = new Random("seed"); [random.normal(), new Map([[1, new Set("a")]]), tf.range(0, 3)]',
      'console.log("%d%%", 5, { deep: [[[[1]]]] }); console.warn(bandit([1]).maxSteps)',
      'import { twice } from "./helper"; twice(2)',
      "const lost = 1;\ntwice(-1)",
      "lost",
      'import { readConversations } from "agentic-rl-course"; for await (const { id } of readConversations("chats.gz")) console.log(id);',
      'await readConversations("missing.json").next()',
      "void Promise.reject(new Error('Stray.'));",
      "toDataFrame([{ a: 1, b: 'x' }, { a: 3, b: 'x' }]).groupby(['b']).mean()",
      'await runJavaScript("console.log(6 * 7); for (;;);", { steps: 1e5 })',
      'const history = await train({ policy: new TablePolicy({ actions: 2 }), environment: bandit([0.2, 0.8]), recipe: "grpo", updates: 5, seed: 1, optimizer: { learningRate: 0.1 } }); history.map(({ reward, entropy }) => [reward, entropy])',
    ]) {
      const shown = (outputs) =>
        outputs
          .filter(({ type }) => !["status", "execute_input"].includes(type))
          .map(({ type, name, text, data, traceback }) => ({
            type,
            name,
            text,
            data,
            trace: withoutFiles(traceback),
          }));
      const [here, native] = await Promise.all([run(code), kernel.run(code)]);
      expect.soft(shown(here.outputs), code).toEqual(shown(native.outputs));
      if (here.ename === "CompileError") refused++;
    }
    expect(refused).toBe(3);
    for (const [action, code] of [
      ["complete", "random.sh"],
      ["complete", "tf.soft"],
      ["inspect", "bandit("],
    ]) {
      const here = await page.evaluate(
        async ([action, code]) => {
          const { kernel } = window.jupyterapp.shell.currentWidget.sessionContext.session;
          const request = action === "complete" ? "requestComplete" : "requestInspect";
          return (await kernel[request]({ code, cursor_pos: code.length, detail_level: 0 })).content;
        },
        [action, code],
      );
      expect(here.found ?? here.matches.length > 0).toBe(true);
      expect(await kernel.request("ask", { method: action, arguments: [code, code.length] })).toMatchObject(
        here,
      );
    }
    expect((await run('import { readFileSync } from "node:fs"; readFileSync("x")')).evalue).toBe(
      'Importing "node:fs" cannot be done in a browser: install the course, and run `npm start`.',
    );
  });

  test("a sweep with a module of the learner's runs on two workers, and is kept over a reload", async () => {
    const { page, open, run } = await visit();
    await open("notation.ipynb");
    await lab.saveFile(page, "sign.ts", "export const sign = (x: number): number => Math.sign(x - 0.5);");
    await lab.saveFile(
      page,
      "mine.ts",
      'import { sign } from "./sign.js";\nexport default (group: { reward: number }[]) => group.map(({ reward }) => sign(reward));',
    );
    const sweep = `import { ablate } from "agentic-rl-course";
      const options = { task: "bandit", vary: { advantage: ["group-mean", "./mine.ts"] }, steps: 20, seeds: 3 };
      (await ablate({ ...options, workers: 2, show: false })).record.runs.map(({ score }) => score! > 0).join()`;
    let workers = 0;
    page.on("worker", () => workers++);
    const scores = Array(6).fill(true).join();
    expect((await run(sweep)).text).toMatch(new RegExp(`6/6${scores}$`));
    expect(workers).toBeGreaterThanOrEqual(2);
    const read = (path) =>
      page.evaluate((path) => window.jupyterapp.serviceManager.contents.get(path, { content: true }), path);
    await run("0");
    expect(Buffer.from((await read("runs/bandit/plot.png")).content, "base64").toString("latin1", 1, 4)).toBe(
      "PNG",
    );
    await open("notation.ipynb");
    expect((await run(sweep)).text).toBe(scores);
  });

  test("a new version of the site leaves the learner's notebook, and adds its own with their answers", async () => {
    const { site, page, open, run } = await visit();
    await open(tour);
    await run('import { check, sum } from "agentic-rl-course";');
    await answer(page, "arm-probabilities", softmax);
    await saved(page);
    const theirs = (await lab.shownNotebook(page)).cells.map(sourceOf);

    const next = readNotebook(folder, "lab", "files", tour);
    next.cells.push({ ...codeCell("// New in this edition."), id: "new" });
    site.overrides.set(`lab/files/${tour}`, Buffer.from(JSON.stringify(next)));
    site.editConfig = (config) =>
      (config["agentic-rl-course-kernel"].notebooks.editions[tour] = editionOf(next));
    await open(tour);
    await page.getByText("00-tour.updated.ipynb, with 1 of your answers").waitFor();
    expect((await lab.shownNotebook(page)).cells.map(sourceOf)).toEqual(theirs);
    await open("00-tour.updated.ipynb");
    expect((await lab.shownNotebook(page)).cells.map(sourceOf)).toEqual([
      ...theirs,
      "// New in this edition.",
    ]);
    const names = await page.evaluate(async () =>
      (await window.jupyterapp.serviceManager.contents.get("")).content.map(({ name }) => name),
    );
    expect(names.filter((name) => name.startsWith("00-"))).toHaveLength(2);
  });

  test("SmolLM2 makes a GRPO update, from files on this server, which it then has no need of", async () => {
    const { site, open, run } = await visit(folder, join(folder, "profile"));
    const files = await modelFiles(courseModel);
    const listing = [];
    for (const name of [
      "config.json",
      "generation_config.json",
      "tokenizer.json",
      "tokenizer_config.json",
      "model.safetensors",
    ]) {
      const path = await files.find(name);
      const bytes = readFileSync(path);
      listing.push({
        path: name,
        size: bytes.length,
        lfs: { oid: createHash("sha256").update(bytes).digest("hex") },
      });
      site.overrides.set(`hub/${courseModel}/resolve/${files.revision}/${name}`, path);
    }
    const api = (path, reply) =>
      site.overrides.set(`hub/api/models/${courseModel}/${path}`, Buffer.from(JSON.stringify(reply)));
    api("revision/main", { sha: files.revision });
    api(`tree/${files.revision}`, listing);
    site.settings.HF_ENDPOINT = `${site.base}hub`;

    await open("notation.ipynb");
    const [, example] = /```ts\n(.*?)```/s.exec(
      readFileSync(join(packageRoot, "docs", "language-models.md"), "utf8"),
    );
    const trained = await run(
      example.replace("updates: 5", "updates: 1").replace("await train", "const history = await train"),
    );
    expect(trained).toMatchObject({ status: "ok" });
    expect(trained.outputs.filter(({ name }) => name === "stderr")).toEqual([]);
    expect(trained.text).toContain("Downloading model.safetensors (MB): 269/269");
    expect((await run("history.length === 1 && history[0].gradientNorm! > 0")).text).toBe("true");

    site.overrides.clear();
    await open("notation.ipynb");
    const reply = await run(`import { generate, loadAdapter, loadModel } from "agentic-rl-course";
      const model = await loadModel("${courseModel}");
      const adapter = await loadAdapter(model, "my-adapter");
      const prompt = model.tokenizer.encode("The capital of France is");
      (await generate(model, [prompt], { maxTokens: 1, temperature: 0, adapter }))[0].text`);
    expect(reply.text).toBe(" Paris");
  });

  test("the library trains in a page of one's own, as the docs show", async () => {
    const project = scratchFolder();
    const docs = readFileSync(join(packageRoot, "docs", "browser.md"), "utf8");
    writeFileSync(join(project, "page.js"), /```js\n(.*?)```/s.exec(docs)[1]);
    writeFileSync(join(project, "index.html"), /`(<body>.*?)`/.exec(docs)[1]);
    mkdirSync(join(project, "node_modules"));
    symlinkSync(packageRoot, join(project, "node_modules", "agentic-rl-course"));
    for (const name of ["@tensorflow", "plotly.js-dist-min"])
      symlinkSync(join(packageRoot, "node_modules", name), join(project, "node_modules", name));
    const flags = { bundle: true, format: "esm", splitting: true, outdir: "built" };
    await build({ absWorkingDir: project, entryPoints: ["page.js"], ...flags });
    const { site, page } = await visit(project);
    await page.goto(site.base);
    const description = await page.locator("body > svg[role=img]").textContent();
    expect(description).toContain("Trained in this tab");
  });
});
