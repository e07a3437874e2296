// The whole experiment, from a dataset to a folder of results.
import { seedList } from "../ablation/sweep.js";
import { resolve } from "../host/paths.js";
import { InputError } from "../io/errors.js";
import { unexpected } from "../io/returned.js";
import { warnOfUnknownOptions } from "../io/validate.js";
import type { Dataset } from "./dataset.js";
import type { AnswerAgent } from "./experiment/answer-agent.js";
import { readerAgent } from "./experiment/reader-agent.js";
import { runExperiment, type Seeds } from "./experiment/runs.js";
import { pickSeeds, readSeeds, type ScoredSeeds } from "./experiment/scored-runs.js";
import type { Results } from "./findings/results.js";
import { type OutputOptions, writeResults } from "./report/output.js";

export interface ReproduceOptions extends OutputOptions {
  /** A count or a list, as for `sweep`. */
  seeds: number | readonly number[];
}

/** The experiment with the reader, controls included. */
export async function reproduce(dataset: Dataset, options: ReproduceOptions): Promise<Results> {
  warnOfUnknownOptions("reproduce", options, ["seeds", "out", "text", "judge"]);
  if (typeof options.out !== "string") throw unexpected(options.out, "reproduce: out", "a folder's path");
  if (dataset.preparation.retriever !== "bm25")
    throw new InputError(
      "The reader's features are built on BM25's scores, so it cannot use dense retrieval.",
    );
  const { seeds, out, text, judge } = options;
  return reproduceWith(readerAgent(), dataset, { seeds, out, text, judge });
}

export interface SeedPlan extends ReproduceOptions {
  /** Under how many of the seeds, from the first, a language model makes the control runs. */
  controls?: number;
  /** A folder of results. The runs whose scores it holds are taken from there. */
  reuse?: string;
}

/** The runs that are left to make, and those that need not be. */
export function seedsToRun(
  agent: AnswerAgent,
  dataset: Dataset,
  { controls = 0, reuse, ...options }: SeedPlan,
): { left: Seeds; reused?: ScoredSeeds } {
  const seeds = seedList(options.seeds);
  const controlSeeds = agent.policy === "reader" ? seeds : seeds.slice(0, controls);
  if (reuse === undefined) return { left: { seeds, controlSeeds } };
  const stored = readSeeds(reuse, dataset, { ...dataset.preparation, ...agent.settings });
  if (stored.controlSeeds.length > controls && resolve(reuse) === resolve(options.out)) {
    const held = stored.controlSeeds.length;
    throw new InputError(
      `${reuse} holds the controls of ${held} seeds. To keep them, add --controls ${held}.`,
    );
  }
  const where = (isStored: boolean): Seeds => ({
    seeds: seeds.filter((seed) => stored.seeds.includes(seed) === isStored),
    controlSeeds: controlSeeds.filter((seed) => stored.controlSeeds.includes(seed) === isStored),
  });
  return { left: where(false), reused: pickSeeds(where(true), [stored]) };
}

export async function reproduceWith(
  agent: AnswerAgent,
  dataset: Dataset,
  options: SeedPlan,
): Promise<Results> {
  const { left, reused } = seedsToRun(agent, dataset, options);
  return writeResults(dataset, await runExperiment(agent, dataset, left, options.out), options, reused);
}
