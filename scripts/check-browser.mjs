// Builds the site, and runs notebooks in it to their ends: by default every chapter and labs 1 to 3, with their solutions.
//   node scripts/check-browser.mjs [07 lab-1 ...] [--untouched] [--firefox] [--compare] [--site FOLDER]
// --compare also runs each natively, and gives both times. --site takes a site that has been built.
import { Buffer } from "node:buffer";
import console from "node:console";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { convertMaster } from "../dist/course/notebook/convert.js";
import { checkOutputs, executeNotebook } from "../dist/course/notebook/execute.js";
import { parseNotebook, serializeNotebook } from "../dist/course/notebook/format.js";
import { selectMasters } from "../dist/course/notebook/masters.js";
import { buildSite } from "../dist/course/site/build.js";
import { findProgram } from "../dist/io/programs.js";
import { inScratchFolder } from "../dist/io/write.js";
import { configureJupyter } from "../dist/setup/jupyter.js";
import { driverFor } from "../test/fixtures/browser-driver.mjs";
import { openNotebook, runAll, serveSite, shownNotebook } from "../test/fixtures/runnable-course.mjs";

const flag = { type: "boolean" };
const { values: options, positionals } = parseArgs({
  options: { untouched: flag, firefox: flag, compare: flag, site: { type: "string" } },
  allowPositionals: true,
});
const masters = selectMasters(positionals).filter(
  ({ name }) => positionals.length > 0 || /^(\d|lab-[123])/.test(name),
);
const settings = { ARL_CLAIMS: "strict", ...(!options.untouched && { ARL_CHECKS: "strict" }) };
const jupyter = await configureJupyter();

const names = options.firefox
  ? ["firefox", "firefox-esr"]
  : ["chromium", "chromium-browser", "google-chrome"];
const browserPath = process.env.ARL_BROWSER ? findProgram(process.env.ARL_BROWSER) : findProgram(...names);
if (options.firefox && !browserPath) throw new Error("No Firefox was found. Install it, or set ARL_BROWSER.");
const { driver, options: launching } = driverFor(browserPath);

async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The driver puts no limit on a script in the page. */
async function runInTime(page) {
  const ended = await Promise.race([runAll(page), setTimeout(300_000, undefined, { ref: false })]);
  if (ended) return ended;
  const { cells } = await shownNotebook(page);
  const waiting = cells.find((cell) => cell.execution_count === null);
  throw new Error(`After five minutes it waits at: ${JSON.stringify(waiting)?.slice(0, 1000)}`);
}

/** The time runs from the request for the page, with an empty cache. */
async function check({ name, file, notebookFile }, browser, site) {
  const context = await browser.newContext();
  try {
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    const { solutions } = await convertMaster(file, jupyter);
    site.overrides.set(
      `lab/files/${name}.ipynb`,
      options.untouched ? notebookFile : Buffer.from(serializeNotebook(solutions)),
    );
    let notebook;
    const here = await seconds(async () => {
      await openNotebook(page, site.base, `${name}.ipynb`);
      notebook = parseNotebook(JSON.stringify(await runInTime(page)), name);
    });
    checkOutputs(notebook, name);
    await context.close();
    if (!options.compare) return `${here.toFixed(0)} s`;
    const native = await seconds(() => executeNotebook(notebook, name, jupyter, settings));
    return `${here.toFixed(0)} s, natively ${native.toFixed(0)} s: ${(here / native).toFixed(1)} times`;
  } finally {
    await context.close().catch(() => undefined);
  }
}

await inScratchFolder("browser", async (scratch) => {
  if (!options.site) await buildSite(scratch, console.error);
  const [site, browser] = await Promise.all([
    serveSite(options.site ?? scratch, settings),
    driver.launch(launching),
  ]);
  for (const master of masters) {
    const outcome = await check(master, browser, site).catch((error) => {
      process.exitCode = 1;
      return `FAILED. ${error.message}`;
    });
    console.log(`${master.name}: ${outcome}`);
  }
  await browser.close();
  site.close();
});
