// Runs a sweep on this machine: in a pool of processes, but for runs that hold a cell's function or an instance of a class.
import { progressBar } from "../display/progress.js";
import { defaultWorkers } from "../host/process.js";
import { sleep } from "../host/scheduling.js";
import { startWorkers } from "../host/workers.js";
import { InputError, messageOf } from "../io/errors.js";
import { digestOf } from "../io/run-identity.js";
import { inParallel } from "../runtime/collections.js";
import { yieldToEventLoop } from "../runtime/interrupt.js";
import { oneThread } from "../runtime/threads.js";
import type { Outcome, RunReply, Runs } from "./runs.js";
import type { RunIdentity } from "./store.js";

/** One thread a run: sums are then taken in one order, and results do not depend on the cores or the engine. */
export function workerEnvironment(gpu: boolean): Record<string, string> {
  return gpu ? oneThread : { ...oneThread, CUDA_VISIBLE_DEVICES: "-1" };
}

/** Returns a result for each job, in their order. With 0 workers they run in this process, one after another. */
export async function runLocally<Job extends RunIdentity, Result extends Outcome>(
  runs: Runs<Job, Result>,
  workers = defaultWorkers(),
): Promise<Result[]> {
  const { jobs, title, workerScript } = runs;
  const results = new Map<Job, Result>();
  for (const job of jobs) {
    const stored = await runs.load(job);
    if (stored && stored.status !== "error") results.set(job, stored);
  }
  const missing = jobs.filter((job) => !results.has(job));
  const progress = progressBar(title, workers > 0 ? missing.length : 0);
  const pool = startWorkers(workerScript, Math.max(1, workers), {
    ...workerEnvironment(false),
    ARL_PROGRESS: "0",
  });
  const keep = async (job: Job, { result, unsaved }: RunReply<Result>): Promise<void> => {
    // An interrupt may reach the workers too, and their death must not pass for a result.
    await yieldToEventLoop();
    if (unsaved) throw new InputError(unsaved);
    results.set(job, result);
    progress.advance();
  };
  try {
    const sent = workers > 0 ? missing.filter(digestOf) : [];
    await inParallel(sent, Math.min(workers, sent.length), async (job) => {
      const reply = pool.run(runs.orderOf(job)) as Promise<RunReply<Result>>;
      const crashed = (error: unknown): RunReply<Result> => ({ result: runs.failure(messageOf(error)) });
      await keep(job, await watchingForInterrupt(reply.catch(crashed)));
    });
    for (const job of missing) if (!results.has(job)) await keep(job, await runs.runHere(job));
  } finally {
    await pool.stop();
    progress.finish();
  }
  return jobs.map((job) => results.get(job)!);
}

async function watchingForInterrupt<Result>(work: Promise<Result>): Promise<Result> {
  const waiting = Symbol("waiting");
  for (;;) {
    const outcome = await Promise.race([work, sleep(200).then(() => waiting)]);
    if (outcome !== waiting) return outcome as Result;
    await yieldToEventLoop();
  }
}
