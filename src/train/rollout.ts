import type { Environment, Episode } from "../envs/environment.js";
import { InputError } from "../io/errors.js";
import type { Choice, Policy, Sampling } from "../policies/policy.js";
import type { Trajectory } from "../rl/trajectory.js";
import { ready } from "../runtime/backend.js";
import { range } from "../runtime/collections.js";
import { yieldToEventLoop } from "../runtime/interrupt.js";
import type { Random } from "../runtime/random.js";

export interface RolloutOptions<Observation> {
  policy: Policy<Observation>;
  environment: Environment<Observation>;
  /** The numbers of the problems to attempt. */
  problems: readonly number[];
  /** Attempts at each problem. Default 1. */
  groupSize?: number;
  /** Problems and draws are streams of this, so a second call with the same problems repeats the first. */
  random: Random;
  sampling?: Sampling;
  /** Recorded with every step. Default 0. */
  policyVersion?: number;
}

/** An episode under way. Its trajectory counts as truncated until the environment says otherwise. */
interface Attempt<Observation> {
  episode: Episode<Observation>;
  trajectory: Trajectory<Observation>;
  turn: number;
}

/** Plays all the episodes side by side, so that the policy is called once a step and not once an episode. */
export async function rollOut<Observation>(
  options: RolloutOptions<Observation>,
): Promise<Trajectory<Observation>[]> {
  const { policy, environment, problems, groupSize = 1, random, sampling } = options;
  await ready();
  const attempts = problems.flatMap((problem) =>
    range(groupSize).map(() => begin(environment.reset(problem, random.stream("problem", problem)), problem)),
  );
  const actionDraws = random.stream("actions", ...problems.slice(0, 1));
  const outcomeDraws = random.stream("outcomes", ...problems.slice(0, 1));

  const sampler = policy.openSampler?.();
  let running = attempts;
  try {
    for (let step = 0; step < environment.maxSteps && running.length > 0; step++) {
      await yieldToEventLoop();
      const observations = running.map(({ trajectory }) => trajectory.finalObservation);
      const choices = await (sampler ?? policy).sample(observations, actionDraws, sampling);
      for (const [index, attempt] of running.entries())
        await advance(attempt, choices[index], outcomeDraws, options);
      running = running.filter(({ trajectory }) => trajectory.ending !== "terminated");
    }
  } finally {
    sampler?.dispose();
  }
  return attempts.map(({ trajectory }) => trajectory);
}

function begin<Observation>(episode: Episode<Observation>, problem: number): Attempt<Observation> {
  const trajectory: Trajectory<Observation> = {
    group: String(problem),
    steps: [],
    rewardComponents: {},
    ending: "truncated",
    finalObservation: episode.firstObservation,
  };
  return { episode, trajectory, turn: 0 };
}

async function advance<Observation>(
  attempt: Attempt<Observation>,
  { action, logProb }: Choice,
  random: Random,
  { environment, policyVersion = 0 }: RolloutOptions<Observation>,
): Promise<void> {
  const { episode, trajectory, turn } = attempt;
  const observation = trajectory.finalObservation;
  const stateKey = environment.stateKey?.(observation);
  const next = await episode.step(action, random);

  let reward = 0;
  for (const [name, value] of Object.entries(
    typeof next.reward === "object" ? next.reward : { task: next.reward },
  )) {
    if (!Number.isFinite(value))
      throw new InputError(`Problem ${trajectory.group} gave a ${name} reward of ${value}.`);
    trajectory.rewardComponents[name] = (trajectory.rewardComponents[name] ?? 0) + value;
    reward += value;
  }
  trajectory.steps.push({
    observation,
    id: action,
    isAction: true,
    logProb,
    reward,
    turn,
    policyVersion,
    stateKey,
  });
  for (const id of next.inserted ?? []) {
    trajectory.steps.push({ observation, id, isAction: false, logProb: 0, reward: 0, turn, policyVersion });
  }
  if (next.inserted?.length) attempt.turn++;
  if (next.terminated) trajectory.ending = "terminated";
  if (next.settled) trajectory.settled = true;
  trajectory.finalObservation = next.observation;
}
