import type { Command } from "commander";
import { availableParallelism } from "node:os";
import { type Master, orphanedNotebooks, selectMasters } from "../course/notebook/masters.js";
import { InputError } from "../io/errors.js";
import { inParallel } from "../runtime/collections.js";
import type { Jupyter } from "../setup/jupyter.js";
import { notify, print } from "./print.js";

const chaptersHelp = "numbers or names, such as 07 or course-map (default: all)";

export function addNotebooksCommand(program: Command): void {
  const notebooks = program.command("notebooks").description("for authors: build and check the notebooks");
  notebooks
    .command("build")
    .description("make notebooks/ from the masters in syllabus/: solutions removed, every cell executed")
    .argument("[chapters...]", chaptersHelp)
    .action(async (chapters: string[]) => {
      const { buildNotebook } = await import("../course/notebook/build.js");
      await forEachMaster(chapters, async (master, jupyter) => {
        const started = performance.now();
        await buildNotebook(master, jupyter);
        return `built in ${Math.round((performance.now() - started) / 1000)} s`;
      });
    });
  notebooks
    .command("check")
    .description("compare each notebook with its master, then run it and its solutions")
    .argument("[chapters...]", chaptersHelp)
    .action(async (chapters: string[]) => {
      const orphans = chapters.length === 0 ? orphanedNotebooks() : [];
      if (orphans.length > 0) throw new InputError(`notebooks/: no master for ${orphans.join(", ")}`);
      const { checkNotebook } = await import("../course/notebook/build.js");
      await forEachMaster(
        chapters,
        async (master, jupyter) => `passed; runs in ${Math.round(await checkNotebook(master, jupyter))} s`,
        // One more than the cores, since each spends a while waiting for its kernel.
        Math.min(4, availableParallelism() + 1),
      );
    });
}

/** Goes on past a chapter that fails, so that one run reports them all. */
async function forEachMaster(
  chapters: string[],
  action: (master: Master, jupyter: Jupyter) => Promise<string>,
  atOnce = 1,
): Promise<void> {
  const masters = selectMasters(chapters);
  const { configureJupyter } = await import("../setup/jupyter.js");
  const jupyter = await configureJupyter();
  const failed: string[] = [];
  await inParallel(masters, atOnce, async (master) => {
    notify(`${master.name} ...`);
    try {
      print(`${master.name}: ${await action(master, jupyter)}`);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notify(error.message);
      failed.push(master.name);
    }
  });
  if (failed.length > 0) throw new InputError(`failed: ${failed.join(", ")}`);
}
