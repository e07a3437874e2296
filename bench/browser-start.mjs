// How soon chapter 00 draws its live learning curve in Chromium, from an empty cache and a server that compresses nothing.
//   node bench/browser-start.mjs SITE
import console from "node:console";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { chromium } from "playwright-core";
import { findProgram } from "../dist/io/programs.js";
import { command, openNotebook, serveSite } from "../test/fixtures/runnable-course.mjs";

const executablePath = findProgram(process.env.ARL_BROWSER ?? "chromium");
for (const megabits of [Infinity, 25])
  for (let trial = 0; trial < 3; trial++) {
    const [site, browser] = await Promise.all([
      serveSite(process.argv[2]),
      chromium.launch({ executablePath }),
    ]);
    const page = await browser.newPage();
    if (megabits < Infinity) {
      const conditions = {
        offline: false,
        latency: 30,
        downloadThroughput: (megabits * 1e6) / 8,
        uploadThroughput: -1,
      };
      const session = await page.context().newCDPSession(page);
      await session.send("Network.enable");
      await session.send("Network.emulateNetworkConditions", conditions);
    }
    const start = performance.now();
    await openNotebook(page, site.base, "00-tour.ipynb");
    await command(page, "notebook:clear-all-cell-outputs");
    command(page, "notebook:run-all-cells").catch(() => undefined);
    await page.locator('.jp-RenderedSVG img[src*="Arm%203"]').waitFor({ timeout: 120_000 });
    const seconds = (performance.now() - start) / 1000;
    const line = megabits < Infinity ? `${megabits} Mbit/s` : "loopback";
    console.log(`${line}: ${seconds.toFixed(1)} s, ${(site.bytes / 1e6).toFixed(1)} MB`);
    await browser.close();
    site.close();
  }
