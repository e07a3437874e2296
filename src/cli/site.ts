import type { Command } from "commander";
import { pathToFileURL } from "node:url";
import { notify, print } from "./print.js";

export function addSiteCommand(program: Command): void {
  program
    .command("site")
    .description(
      "publish the executed notebooks as static pages that work offline, and in lab/ the course that runs in a browser",
    )
    .option("--out <folder>", "a new or empty folder, or one that this command filled before", "site")
    .action(async ({ out }: { out: string }) => {
      const { buildSite } = await import("../course/site/build.js");
      const { index, pages, warnings } = await buildSite(out, notify);
      if (warnings) notify(warnings);
      print(`Wrote ${pages} pages. Open ${pathToFileURL(index).href}`);
    });
}
