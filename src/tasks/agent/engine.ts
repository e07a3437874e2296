// `arl train` and `arl eval` from start to end: plan the seeds, run them as a sweep's runs are, and write the files.
import difference from "lodash/difference.js";

import { runLocally } from "../../ablation/local.js";
import type { Runs } from "../../ablation/runs.js";
import { asksForGpu, collectFromSlurm, type SlurmOptions, type SlurmStatus } from "../../ablation/slurm.js";
import { exists } from "../../host/files.js";
import { join, resolve } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { inScratchFolder, makeFolder } from "../../io/write.js";
import { keepPrecision, precisionFor } from "../../lm/files/kept-precision.js";
import { catalog } from "../catalog.js";
import { writeEvaluation, writeTraining } from "./output.js";
import {
  adapterFiles,
  type AgentJob,
  type AgentPlan,
  type AgentRequest,
  jobOf,
  planAgent,
  splitWarnings,
} from "./plan.js";
import { firstFailure } from "./report.js";
import { baseline, type EvalResults, evalResults, type TrainResults, trainResults } from "./results.js";
import { type AgentOrder, folderOf, keep, runAgent, type SeedOutcome, type SeedRun, storeIn } from "./run.js";

export interface Placement {
  out: string;
  /** How many seeds run at once, each on one core. By default they take turns in this process, on every core. */
  workers?: number;
  slurm?: SlurmOptions;
}

export type Outcome<Results> = { results: Results } | { waiting: SlurmStatus };

export async function runTraining(
  request: AgentRequest,
  seeds: readonly number[],
  placement: Placement,
): Promise<Outcome<TrainResults>> {
  const { out } = placement;
  const done = await runSeeds(request, seeds, placement);
  if ("waiting" in done) return done;
  const { plan, jobs, runs } = done;
  const results = await trainResults(plan, jobs, runs);
  warnAfterwards(plan, results, runs);
  await writeTraining(
    out,
    { plan, results, runs },
    jobs.map((job) => join(folderOf(out, job), "adapter")),
  );
  return { results };
}

/** With no `out`, nothing is kept. */
export async function runEvaluation(
  request: AgentRequest,
  { out, slurm }: Partial<Placement>,
): Promise<Outcome<EvalResults>> {
  const run = (folder: string): ReturnType<typeof runSeeds> => runSeeds(request, [0], { out: folder, slurm });
  const done = await (out === undefined ? inScratchFolder("eval", run) : run(out));
  if ("waiting" in done) return done;
  const { plan, jobs, runs } = done;
  const results = await evalResults(plan, jobs[0], runs[0]);
  warnAfterwards(plan, results, runs);
  if (out !== undefined) await writeEvaluation(out, { plan, results, runs });
  return { results };
}

/** The warnings about the split were given before the work began. */
function warnAfterwards(
  plan: AgentPlan,
  { warnings }: TrainResults | EvalResults,
  runs: readonly SeedRun[],
): void {
  warn([...difference(warnings, splitWarnings(plan)), ...firstFailure(runs)]);
}

function warn(warnings: readonly string[]): void {
  for (const warning of warnings) console.warn(`Warning: ${warning}`);
}

async function runSeeds(
  given: AgentRequest,
  seeds: readonly number[],
  { out, workers = 1, slurm }: Placement,
): Promise<{ plan: AgentPlan; jobs: AgentJob[]; runs: SeedRun[] } | { waiting: SlurmStatus }> {
  const inPool = workers > 1 && seeds.length > 1;
  const gpu = slurm ? asksForGpu(slurm) : inPool ? false : undefined;
  const precision = await precisionFor(out, given.settings.precision ?? "fastest", gpu);
  const request = { ...given, settings: { ...given.settings, precision } };
  const plan = await planAgent(request);
  const { train, test } = request.source.rows ?? {};
  warn([...(train?.warnings ?? []), ...(test?.warnings ?? []), ...splitWarnings(plan)]);
  for (const name of Object.keys(plan.task.baselines ?? {})) await baseline(plan, name, [0]);
  const jobs: AgentJob[] = [];
  for (const seed of seeds) jobs.push(await jobOf(plan, seed, gpu));
  makeFolder(out);
  if (!request.evaluation) await keepPrecision(out, precision);
  // A cluster's nodes often have no network, and workers would each fetch their own copy.
  await plan.outline.download();

  const runs = runsOf(request, jobs, resolve(out));
  for (const job of slurm ? [] : jobs)
    if ((await runs.load(job))?.status === "finished")
      console.warn(`Seed ${job.seed} is already done. To make it again, delete ${folderOf(out, job)}.json.`);
  const outcomes = slurm ? await collectFromSlurm(runs, slurm) : await runLocally(runs, inPool ? workers : 0);
  if (!Array.isArray(outcomes)) return { waiting: outcomes };
  const finished = outcomes.map((outcome, index) => {
    if (outcome.status === "error") throw new InputError(`Seed ${seeds[index]}: ${outcome.error}`);
    return outcome;
  });

  return { plan, jobs, runs: finished };
}

function runsOf(request: AgentRequest, jobs: readonly AgentJob[], out: string): Runs<AgentJob, SeedOutcome> {
  const store = storeIn(out);
  const orderOf = (job: AgentJob): AgentOrder => ({ kind: "agent", job, request, out });
  const hasAdapter = (job: AgentJob): boolean =>
    adapterFiles.every((name) => exists(join(folderOf(out, job), "adapter", name)));
  return {
    title: "Seeds",
    jobs,
    out,
    workerScript: catalog.workerScript,
    async load(job) {
      const stored = await store.load(job);
      return stored?.status === "finished" && !request.evaluation && !hasAdapter(job) ? undefined : stored;
    },
    remove: (job) => store.remove(job),
    folderOf: (job) => folderOf(out, job),
    orderOf,
    runHere: async (job) => keep(orderOf(job), await runAgent(orderOf(job))),
    failure: (error) => ({ status: "error", error }),
  };
}
