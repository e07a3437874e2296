// Runs with their answers replaced by scores. They hold no benchmark text, so seeds can be shared and pooled.
import { z } from "zod";
import { join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { formats, laterFormat } from "../../io/formats.js";
import { readJson } from "../../io/json-file.js";
import { changedSettings, fullDigestOf } from "../../io/run-identity.js";
import { writeWhole } from "../../io/write.js";
import { type Precision, precisionSchema } from "../../lm/precision.js";
import { type BenchmarkName, benchmarkNames } from "../benchmarks/types.js";
import type { Dataset } from "../dataset.js";
import { scoreAnswer } from "../metrics.js";
import { trainingLogSchema } from "./pipeline.js";
import { armNames, neededControls, type RunName, trainingControls } from "./plan.js";
import { entriesOf, mapRuns, type Run, type Runs, type Seeds, seedsOf } from "./runs.js";

const column = z.array(z.number().min(0).max(1));
/** One entry for each test question, in the dataset's order, or none for a control that is not tested. */
const scoresSchema = z.object({ f1: column, em: column, bleu1: column });
const scoredRunSchema = z.object({
  training: trainingLogSchema,
  scores: z.record(z.enum(benchmarkNames), scoresSchema),
});
export type ScoredRun = z.output<typeof scoredRunSchema>;

export interface ScoredSeeds extends Seeds {
  runs: Runs<ScoredRun>;
}

const fileName = "seeds.json";
const fileSchema = z.object({
  version: z.literal(formats.seeds, laterFormat),
  /** A digest of the benchmarks and their split. */
  data: z.string(),
  settings: z.record(z.string(), z.unknown()),
  seeds: z.array(z.int()),
  runs: z.record(z.enum(armNames), z.array(scoredRunSchema)),
  controls: z
    .object({ seeds: z.array(z.int()), runs: z.record(z.enum(neededControls), z.array(scoredRunSchema)) })
    .optional(),
});

export function scoreRuns(dataset: Dataset, runs: Runs): Runs<ScoredRun> {
  const scoresOf = ({ predictions }: Run, benchmark: BenchmarkName): z.output<typeof scoresSchema> => {
    const { test } = dataset[benchmark];
    const rows = predictions[benchmark].map((prediction, index) =>
      scoreAnswer(prediction, test[index].answer),
    );
    return {
      f1: rows.map(({ f1 }) => f1),
      em: rows.map(({ em }) => em),
      bleu1: rows.map(({ bleu1 }) => bleu1),
    };
  };
  const scored = (run: Run): ScoredRun => ({
    training: run.training,
    scores: { locomo: scoresOf(run, "locomo"), longmemeval: scoresOf(run, "longmemeval") },
  });
  return mapRuns(runs, (seeds) => seeds.map(scored));
}

/** A language model's runs under the given seeds, in that order, each from the first part that has it. */
export function pickSeeds(wanted: Seeds, parts: readonly ScoredSeeds[]): ScoredSeeds {
  const pick = (name: RunName): ScoredRun[] =>
    seedsOf(name, wanted).map((seed) => {
      const part = parts.find((each) => seedsOf(name, each).includes(seed))!;
      return part.runs[name]![seedsOf(name, part).indexOf(seed)];
    });
  const names = [...armNames, ...(wanted.controlSeeds.length > 0 ? neededControls : [])];
  return { ...wanted, runs: Object.fromEntries(names.map((name) => [name, pick(name)])) as Runs<ScoredRun> };
}

export function writeSeeds(
  folder: string,
  dataset: Dataset,
  settings: object,
  { seeds, controlSeeds, runs: { base, A, B, C, ...others } }: ScoredSeeds,
): Promise<void> {
  const runs = { base, A, B, C };
  const controls = controlSeeds.length > 0 ? { seeds: controlSeeds, runs: others } : undefined;
  const file = { version: formats.seeds, data: dataDigest(dataset), settings, seeds, runs, controls };
  return writeWhole(join(folder, fileName), `${JSON.stringify(file)}\n`);
}

/** Seeds that name none were run in float32. */
export function precisionOfSeeds(folder: string): Precision {
  const schema = z.object({ settings: z.object({ precision: precisionSchema.default("float32") }) });
  return readJson(schema, join(folder, fileName)).settings.precision;
}

/** Refuses seeds that were run on other data, or with other settings. */
export function readSeeds(folder: string, dataset: Dataset, settings: object): ScoredSeeds {
  const path = join(folder, fileName);
  const { data, settings: theirs, seeds, runs, controls } = readJson(fileSchema, path);
  const changed = changedSettings({ precision: "float32", ...settings }, { precision: "float32", ...theirs });
  if (changed.length > 0)
    throw new InputError(`${path} is from a run with other settings: ${changed.join(", ")}.`);
  if (data !== dataDigest(dataset))
    throw new InputError(`${path} is from other benchmark files, or another split.`);
  const stored = { seeds, controlSeeds: controls?.seeds ?? [], runs: { ...runs, ...controls?.runs } };
  const isWhole = (name: RunName, { scores }: ScoredRun): boolean =>
    benchmarkNames.every((benchmark) => {
      const questions = trainingControls.includes(name) ? 0 : dataset[benchmark].test.length;
      return Object.values(scores[benchmark]).every(({ length }) => length === questions);
    });
  for (const [name, each] of entriesOf(stored.runs))
    if (each.length !== seedsOf(name, stored).length || !each.every((run) => isWhole(name, run)))
      throw new InputError(`${path} lacks the scores of some runs or questions.`);
  return stored;
}

function dataDigest(dataset: Dataset): string {
  const parts = benchmarkNames.map((name) => dataset[name]);
  return fullDigestOf(parts.map(({ fingerprint, test }) => [fingerprint, test.map(({ id }) => id)]))!;
}
