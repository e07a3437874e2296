// The format of results.json. It holds figures only, and no benchmark text.
import { z } from "zod";
import { join } from "../../host/paths.js";
import { formats, laterFormat } from "../../io/formats.js";
import { readJson } from "../../io/json-file.js";
import { findings } from "../../stats/findings.js";
import { benchmarkNames } from "../benchmarks/types.js";
import { armNames } from "../experiment/plan.js";

const ci = z.tuple([z.number(), z.number()]);
const measured = z.object({ mean: z.number(), ci });
const perBenchmark = <Value extends z.ZodType>(value: Value): z.ZodRecord<typeof benchmark, Value> =>
  z.record(benchmark, value);
const benchmark = z.enum(benchmarkNames);

/** `gain` is the paired difference from the base arm. */
const score = z.object({ n: z.int(), f1: z.number(), ci, gain: measured });
const runScores = perBenchmark(
  score.extend({
    em: z.number(),
    bleu1: z.number(),
    bySeed: z.array(z.number()),
    /** `p` is for the gain, after Holm's correction over all types and all arms (or all controls). */
    byType: z.record(z.string(), score.extend({ p: z.number() })),
  }),
);

const contrast = measured.extend({
  name: z.string(),
  claimed: z.enum(["above", "different"]),
  threshold: z.number(),
  p: z.number(),
  /** "Better" is above the threshold. Results from the first release have none. */
  finding: z.enum(findings).optional(),
  /** The paper's figure for the same contrast, where it gives one. */
  published: z.number().optional(),
});

const claim = z.object({
  id: z.string(),
  verdict: z.enum(["supported", "contradicted", "inconclusive"]),
  statement: z.string(),
  published: z.string(),
  contrasts: z.array(contrast),
});

const resultsSchema = z.object({
  version: z.literal(formats.results, laterFormat),
  policy: z.string(),
  data: z.enum(["real", "generated"]),
  sources: perBenchmark(z.string()),
  library: z.string(),
  backend: z.string(),
  settings: z.record(z.string(), z.unknown()),
  seeds: z.array(z.int()),
  arms: z.record(z.enum(armNames), runScores),
  /** Those that answered the test questions. */
  controls: z.record(z.string(), runScores),
  /** Where the controls ran under the first few of the seeds only. */
  controlSeeds: z.array(z.int()).optional(),
  /** Intervals here are over seeds. Each point of a curve is the mean reward of the updates since the last. */
  training: z.record(
    z.string(),
    z.object({
      questions: z.int(),
      updates: z.int(),
      reward: measured,
      noVariance: measured,
      curve: z.array(measured.extend({ update: z.int() })),
    }),
  ),
  /** The mean share of a test question's evidence turns that are among its top k memories. */
  recall: perBenchmark(z.array(z.object({ k: z.int(), recall: z.number() }))),
  claims: z.array(claim),
  /** A language model's marks from 1 to 5, if one was asked. `scored` and `unparseable` count its replies. */
  judge: z
    .object({
      model: z.string(),
      arms: z.record(
        z.enum(armNames),
        perBenchmark(z.object({ scored: z.int(), unparseable: z.int(), mark: measured.nullable() })),
      ),
    })
    .optional(),
});

export type Results = z.output<typeof resultsSchema>;
export type RunScores = z.output<typeof runScores>;
export type Measured = z.output<typeof measured>;
export type Claim = z.output<typeof claim>;
export type Contrast = z.output<typeof contrast>;
export type Verdict = Claim["verdict"];

/** Reads the results.json in a folder. */
export function readResults(folder: string): Results {
  return readJson(resultsSchema, join(folder, "results.json"));
}
