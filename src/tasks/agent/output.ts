// The files that `arl train` and `arl eval` leave. Their names differ, so the two can share a folder.
import { writeTensorBoardLog } from "../../display/tensorboard.js";
import { factsOf, listFolder, readFile, removeFolder } from "../../host/files.js";
import { join } from "../../host/paths.js";
import { writeWhole } from "../../io/write.js";
import { adapterFiles } from "./plan.js";
import { evaluationPage, type Finished, trainingPage } from "./report.js";
import type { EvalResults, TrainResults } from "./results.js";

/** `adapters` has each seed's folder. The first seed's goes in adapter/, and with several, each in adapter/seed-N. */
export async function writeTraining(
  out: string,
  finished: Finished<TrainResults>,
  adapters: readonly string[],
): Promise<void> {
  const { results, runs } = finished;
  await writeWhole(join(out, "results.json"), `${JSON.stringify(results)}\n`);
  for (const folder of ["adapter", "tensorboard"]) removeEarlierSeeds(join(out, folder));
  await copyAdapter(adapters[0], join(out, "adapter"));
  for (const [index, { seed }] of results.seeds.entries()) {
    if (adapters.length > 1) await copyAdapter(adapters[index], join(out, "adapter", `seed-${seed}`));
    await writeTensorBoardLog(join(out, "tensorboard", `seed-${seed}`), runs[index].history);
  }
  await writeWhole(join(out, "report.html"), await trainingPage(finished));
}

export async function writeEvaluation(out: string, finished: Finished<EvalResults>): Promise<void> {
  await writeWhole(join(out, "eval.json"), `${JSON.stringify(finished.results)}\n`);
  await writeWhole(join(out, "eval.html"), evaluationPage(finished));
}

async function copyAdapter(from: string, to: string): Promise<void> {
  for (const name of adapterFiles) await writeWhole(join(to, name), readFile(join(from, name)));
}

/** They are copies of what runs/ still holds, and would pass for this call's. */
function removeEarlierSeeds(folder: string): void {
  for (const name of factsOf(folder)?.kind === "folder" ? listFolder(folder) : [])
    if (/^seed-\d+$/.test(name)) removeFolder(join(folder, name));
}
