// The one training loop: collect, then update.
import { z } from "zod";
import type { Environment } from "../envs/environment.js";
import { DivergenceError, InputError } from "../io/errors.js";
import { validate } from "../io/validate.js";
import { hasVariance } from "../rl/advantages.js";
import { comparesWithinGroups, type Recipe, recipeWarnings } from "../rl/recipe.js";
import { resolveRecipe } from "../rl/recipes.js";
import { actionSteps, totalReward, type Trajectory } from "../rl/trajectory.js";
import { ready, tf } from "../runtime/backend.js";
import { Random } from "../runtime/random.js";
import { mean } from "../stats/describe.js";
import { type Asynchrony, simulateAsynchrony, StaleWorkers } from "./asynchrony.js";
import { Checkpoint, type CheckpointOptions } from "./checkpoint.js";
import { collect } from "./collect.js";
import { createLearner, type LearnerOptions, learnerTensors } from "./learner.js";
import { type Economies, update, type UpdateMeasures } from "./update.js";

export interface TrainOptions<Observation> extends LearnerOptions<Observation>, Economies {
  environment: Environment<Observation>;
  updates: number;
  /** Also stops at this many episodes, those of dropped groups included. The schedule follows whichever ends first. */
  maxSamples?: number;
  /** G: attempts at each problem. Default 1 for advantages that ignore the group, and otherwise 8. */
  groupSize?: number;
  /** Problems in each update. By default, as many as make 8 episodes. */
  groupsPerUpdate?: number;
  /** The same seed on the same backend gives the same run. */
  seed: number;
  /** Saves the run as it goes. If the file is there, the run goes on from it, to the result it would have had. */
  checkpoint?: CheckpointOptions;
  /** Samples with older weights, as workers that do not wait for the trainer would. */
  asynchrony?: Asynchrony;
  /** Prints no warning about the recipe. */
  quiet?: boolean;
  /** Called, and awaited, after each update: the place for a live plot or a progress bar. */
  onUpdate?: (record: UpdateRecord, sampled: Trajectory<Observation>[][]) => void | Promise<void>;
}

export interface UpdateRecord extends UpdateMeasures {
  /** Counted from 1. */
  update: number;
  /** Episodes sampled so far, those of dropped groups included: the budget spent. */
  samples: number;
  /** The mean reward of this update's episodes, sampled before the weights moved. */
  reward: number;
  /** Their mean number of actions. */
  length: number;
  /** The share of this update's groups whose rewards were all equal. */
  noVariance: number;
  /** Under `asynchrony`: the mean age of this update's groups, in updates, and the simulated time at its end. */
  staleness?: number;
  time?: number;
}

/** Trains the policy in place, and returns one record an update. */
export async function train<Observation>(options: TrainOptions<Observation>): Promise<UpdateRecord[]> {
  await ready();
  const {
    policy,
    environment,
    maxSamples = Infinity,
    microbatchSize,
    skipSilent,
    asynchrony,
    onUpdate,
  } = options;
  const recipe = resolveRecipe(options.recipe);
  const { updates, groupSize, groups, seed } = checkedSizes(options, recipe);
  if (!options.quiet) for (const warning of recipeWarnings(recipe)) console.warn(warning);

  const random = new Random(seed);
  const schedule = asynchrony && simulateAsynchrony(asynchrony, { updates, groups }, random.stream("clock"));
  const learner = createLearner(options);
  const workers = schedule && new StaleWorkers(policy, schedule);
  const oldVersions = workers?.versions.flatMap(({ variables }) => variables) ?? [];
  const run = {
    recipe,
    optimizer: options.optimizer,
    updates,
    maxSamples,
    groupSize,
    groups,
    seed,
    asynchrony,
  };
  const checkpoint = options.checkpoint && new Checkpoint(options.checkpoint, learner, run, oldVersions);
  let history: UpdateRecord[] = [];
  const spent = (): number => history.at(-1)?.samples ?? 0;
  const isOver = (): boolean => history.length >= updates || spent() + groupSize > maxSamples;
  try {
    // Every draw is a stream of the seed, so the learner and the history are all that there is to restore.
    history = checkpoint?.restore() ?? [];
    while (!isOver()) {
      const [done, policyVersion, firstProblem] = [history.length, learner.version, spent() / groupSize];
      const maxGroups = Math.floor((maxSamples - spent()) / groupSize);
      const batch = await collect<Observation>({
        policy,
        environment,
        recipe,
        groups,
        maxGroups,
        groupSize,
        firstProblem,
        random,
        policyVersion,
        play: workers && ((rollout) => workers.play(done, rollout)),
      });
      const measures = await update(learner, batch.trajectories, {
        random: random.stream("minibatches", done),
        maxLength: environment.maxSteps,
        progress: Math.max(done / updates, spent() / maxSamples),
        microbatchSize,
        skipSilent,
      });
      history.push({
        update: done + 1,
        samples: (firstProblem + batch.sampled.length) * groupSize,
        ...summarize(batch.sampled),
        ...measures,
        ...(schedule && { staleness: mean(schedule[done].staleness), time: schedule[done].time }),
      });
      await checkpoint?.saveIfDue(history, isOver());
      await onUpdate?.(history[done], batch.sampled);
    }
  } catch (error) {
    if (error instanceof DivergenceError)
      error.message = `Training diverged at update ${history.length + 1}. ${error.message}`;
    throw error;
  } finally {
    tf.dispose([...learnerTensors(learner).map(([, tensor]) => tensor), ...oldVersions]);
  }
  return history;
}

function summarize(groups: Trajectory<unknown>[][]): Pick<UpdateRecord, "reward" | "length" | "noVariance"> {
  return {
    reward: mean(groups.flat().map(totalReward)),
    length: mean(groups.flat().map((trajectory) => actionSteps(trajectory).length)),
    noVariance: mean(groups.map((group) => Number(!hasVariance(group.map(totalReward))))),
  };
}

const sizesSchema = z.object({
  updates: z.int().min(0),
  groupSize: z.int().min(1).optional(),
  groupsPerUpdate: z.int().min(1).optional(),
  maxSamples: z.int().min(1).optional(),
  microbatchSize: z.int().min(1).optional(),
  seed: z.int(),
  environment: z.object({ maxSteps: z.int().min(1) }),
});

function checkedSizes(
  options: unknown,
  recipe: Recipe,
): Record<"updates" | "groupSize" | "groups" | "seed", number> {
  const needsGroups = comparesWithinGroups(recipe) || recipe.groups === "drop-no-variance";
  const mayUseGroups = needsGroups || typeof recipe.advantage === "function";
  const {
    updates,
    seed,
    groupSize = mayUseGroups ? 8 : 1,
    groupsPerUpdate,
  } = validate(sizesSchema, options, "train");
  if (needsGroups && groupSize === 1) {
    throw new InputError(
      "train: groupSize: this recipe compares the attempts at one problem, so it needs at least 2.",
    );
  }
  return { updates, seed, groupSize, groups: groupsPerUpdate ?? Math.ceil(8 / groupSize) };
}
