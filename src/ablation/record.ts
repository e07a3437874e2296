// The format of sweep.json: a whole sweep, from which every plot and table can be drawn again.
import { z } from "zod";
import { join } from "../host/paths.js";
import { formats, laterFormat } from "../io/formats.js";
import { readJson } from "../io/json-file.js";
import { readableJson } from "../io/run-identity.js";
import { listOf } from "../io/words.js";
import { groupBy } from "../runtime/collections.js";
import type { Plan } from "./plan.js";
import { type RunResult, runResultSchema } from "./run.js";

const recordSchema = z
  .object({
    version: z.literal(formats.sweepResults, laterFormat),
    title: z.string(),
    task: z.string(),
    /** What a run's score measures. */
    score: z.string(),
    library: z.string(),
    backend: z.string(),
    seeds: z.array(z.int()),
    samples: z.int(),
    arms: z
      .array(
        z.object({
          label: z.string(),
          levels: z.record(z.string(), z.string()),
          config: z.unknown(),
          about: z.string().optional(),
        }),
      )
      .min(1),
    runs: z.array(runResultSchema.extend({ arm: z.string(), seed: z.int() })),
    warnings: z.array(z.string()),
  })
  .refine(
    ({ runs }) => runs.every(({ status, score }) => (status === "finished") === (score !== null)),
    "a finished run has no score",
  );

export type SweepRecord = z.output<typeof recordSchema>;
export type RunRecord = SweepRecord["runs"][number];

export function recordOf(plan: Plan, results: readonly RunResult[]): SweepRecord {
  const { title, task, seeds, samples, arms, jobs, warnings } = plan;
  const { library, backend } = jobs[0].job;
  const runs = jobs.map(({ arm, job }, index) => ({ arm, seed: job.seed, ...results[index] }));
  const labels = new Set(runs.flatMap(({ scoring }) => scoring?.label ?? []));
  const doubts = [...groupBy(runs, ({ scoring }) => scoring?.warning)].flatMap(([warning, some]) =>
    warning ? `${listOf([...new Set(some.map(({ arm }) => arm))])}: ${warning}` : [],
  );
  return {
    version: formats.sweepResults,
    title,
    task: task.name,
    score: task.score ?? ([...labels].join(", or in some runs: ") || "Score"),
    library,
    backend,
    seeds,
    samples,
    arms: readableJson(arms) as SweepRecord["arms"],
    runs,
    warnings: [...warnings, ...doubts],
  };
}

export function readRecord(folder: string): SweepRecord {
  return readJson(recordSchema, join(folder, "sweep.json"));
}
