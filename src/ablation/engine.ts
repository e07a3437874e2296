// A sweep from start to end: plan it, run it here or on Slurm, and write its files.
import { join, resolve } from "../host/paths.js";
import { workingFolder } from "../host/process.js";
import { InputError } from "../io/errors.js";
import { makeFolder, writeWhole } from "../io/write.js";
import { Ablation } from "./ablation.js";
import { measureTitles, requireView } from "./curves.js";
import { runLocally } from "./local.js";
import type { Bundles } from "./modules.js";
import { type Job, type Plan, planSweep } from "./plan.js";
import { recordOf } from "./record.js";
import { type View, writeReport } from "./report.js";
import { runJob, type RunResult, runResultSchema } from "./run.js";
import type { RunReply, Runs } from "./runs.js";
import { asksForGpu, collectFromSlurm, type SlurmOptions, type SlurmStatus } from "./slurm.js";
import type { CheckedSweep } from "./spec.js";
import { SweepStore } from "./sweep-store.js";
import type { Catalog } from "./task.js";

export interface EngineOptions extends View {
  /** Where runs are stored and the report is written. Default runs/<task>. */
  out?: string;
  /** How many runs go on at once. Default: one a core. */
  workers?: number;
  /** Where the sweep's modules are looked for. Default: the working folder. */
  folder?: string;
  slurm?: SlurmOptions;
}

export type Outcome = { out: string } & ({ ablation: Ablation } | { waiting: SlurmStatus });

export async function runSweep(
  sweep: CheckedSweep,
  catalog: Catalog,
  options: EngineOptions,
): Promise<Outcome> {
  const { folder = workingFolder(), slurm, workers, measure = "reward", against = "samples" } = options;
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1))
    throw new InputError("workers: expected a whole number of at least 1.");
  requireView(measure, against, Object.keys(measureTitles));
  const plan = await planSweep(sweep, { catalog, folder, gpu: slurm !== undefined && asksForGpu(slurm) });
  const out = options.out ?? join("runs", plan.task.name.replace(/[^\w-]+/g, "-"));
  makeFolder(out);

  const runs = runsOf(plan, catalog, resolve(out));
  const results = slurm ? await collectFromSlurm(runs, slurm) : await runLocally(runs, workers);
  if (!Array.isArray(results)) return { out, waiting: results };
  const ablation = new Ablation(recordOf(plan, results));
  await writeWhole(join(out, "sweep.json"), JSON.stringify(ablation.record));
  await writeReport(ablation, out, options);
  return { out, ablation };
}

function runsOf({ jobs, bundles, title }: Plan, catalog: Catalog, out: string): Runs<Job, RunResult> {
  const store = new SweepStore(out, runResultSchema);
  return {
    title,
    jobs: jobs.map(({ job }) => job),
    out,
    workerScript: catalog.workerScript,
    load: (job) => store.load(job),
    remove: (job) => store.remove(job),
    orderOf: (job): RunOrder => ({ kind: "run", job, bundles, out }),
    runHere: async (job) => ({ result: await runJob(job, catalog, bundles) }),
    failure: (error) => ({ status: "error", score: null, error, history: [] }),
  };
}

export interface RunOrder {
  kind: "run";
  job: Job;
  bundles: Bundles;
  out: string;
}

export async function runAndStore(
  { job, bundles, out }: RunOrder,
  catalog: Catalog,
): Promise<RunReply<RunResult>> {
  // A copy, since a task that changed its options would be stored as a run of the new ones.
  const result = await runJob(structuredClone(job), catalog, bundles);
  return new SweepStore(out, runResultSchema).reply(job, result);
}
