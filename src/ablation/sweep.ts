import type { z } from "zod";
import { progressBar } from "../display/progress.js";
import { types } from "../host/values.js";
import { InputError } from "../io/errors.js";
import { unexpected } from "../io/returned.js";
import { digestOf } from "../io/run-identity.js";
import { warnOfUnknownOptions } from "../io/validate.js";
import { range } from "../runtime/collections.js";
import { yieldToEventLoop } from "../runtime/interrupt.js";
import { provenance, RunStore } from "./store.js";
import { freeingTensors } from "./tensor-gc.js";

export interface SweepOptions<Config, Result> {
  /** The task's name. It labels the progress bar, and is part of a stored run's identity. */
  task: string;
  /** The configurations to compare, by name. */
  arms: Readonly<Record<string, Config>>;
  /** The seeds that every arm is run with, or a count n for the seeds 0 to n - 1. */
  seeds: number | readonly number[];
  run: (config: Config, seed: number) => Result | Promise<Result>;
  /**
   * Where finished runs are kept, so that a sweep that was stopped goes on from where it was. A run is known by
   * `task`, its configuration, its seed and the library, so change `task` when you change what `run` does.
   */
  store?: { directory: string; schema: z.ZodType<Result> };
}

/** A sweep may have thousands of quick runs, too many to collect garbage after each. */
const slackBytes = 1e6;

/** Runs every arm with every seed. Returns each arm's results in the order of the seeds, ready for pairing. */
export async function sweep<Config, Result>(
  options: SweepOptions<Config, Result>,
): Promise<Record<string, Result[]>> {
  const { task, arms, run } = options;
  warnOfUnknownOptions("sweep", options, ["task", "arms", "seeds", "run", "store"]);
  if (typeof run !== "function") throw unexpected(run, "sweep: run", "a function");
  if (typeof arms !== "object" || types.isMap(arms) || types.isSet(arms) || types.isPromise(arms))
    throw unexpected(arms, "sweep: arms", "an object that holds each configuration under its name");
  const seeds = seedList(options.seeds);
  const store = options.store && new RunStore(options.store.directory, options.store.schema);
  const madeBy = await provenance();
  const results = Object.fromEntries(Object.keys(arms).map((arm): [string, Result[]] => [arm, []]));
  const progress = progressBar(task, seeds.length * Object.keys(arms).length);
  // Seed by seed, so that a sweep cut short leaves whole comparisons behind.
  for (const seed of seeds) {
    for (const [arm, config] of Object.entries(arms)) {
      await yieldToEventLoop();
      const identity = { task, config, seed, ...madeBy };
      const digest = store && digestOf(identity);
      let result = await store?.load(identity);
      if (result === undefined) {
        result = await freeingTensors(() => run(config, seed), slackBytes);
        // A run that changed its configuration would be stored as a run of the new one.
        if (digest && digest === digestOf(identity)) await store.save(identity, result);
      }
      results[arm].push(result);
      progress.advance(1, `${arm}, seed ${seed}`);
    }
  }
  progress.advance(0, "");
  progress.finish();
  return results;
}

export function seedList(seeds: number | readonly number[]): number[] {
  const list = typeof seeds === "number" ? range(Number.isInteger(seeds) ? seeds : 0) : [...(seeds ?? [])];
  if (list.length === 0 || !list.every(Number.isInteger) || new Set(list).size < list.length) {
    throw new InputError("seeds: give a count of at least 1, or a list of different whole numbers.");
  }
  return list;
}
