import fc from "fast-check";
import { expect, test } from "vitest";
import {
  actionValues,
  conjugateGradients,
  corridor,
  demonstration,
  dot,
  exactPolicyGradient,
  expectedVisits,
  generalizedAdvantages,
  mean,
  meanInterval,
  MlpPolicy,
  Random,
  range,
  returnsToGo,
  sampledPolicyGradient,
  sampleEpisode,
  softmax,
  stateValues,
  sum,
  TablePolicy,
  tf,
  trpoStep,
  updatedValues,
} from "../../src/index.js";
import { readWeights } from "../../src/policies/weights.js";
import { nStepTargets } from "../../src/rl/value-learning.js";
import { near } from "../fixtures/near.js";

const uniform = (states) => range(states).map(() => [0.5, 0.5]);
const number = (min, max) => fc.double({ min, max, noNaN: true });

test("the random walk has the values and the length that theory gives", () => {
  const walk = corridor({ length: 5 });
  expect(stateValues(walk, uniform(5))).toEqual(near([1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6]));
  expect(expectedVisits(walk, uniform(5))).toEqual(near([1, 2, 3, 2, 1]));
});

test("values satisfy Bellman's equation, and the exact gradient is the slope of the start's value", () => {
  const logits = fc.array(fc.array(number(-2, 2), { minLength: 2, maxLength: 2 }), {
    minLength: 4,
    maxLength: 4,
  });
  const property = fc.property(logits, number(0.3, 1), number(0, 0.4), (theta, gamma, slip) => {
    const mdp = corridor({ length: 4, gamma, slip, stepCost: 0.1, prizes: [0.3, 1] });
    const policy = theta.map(softmax);
    const values = stateValues(mdp, policy);
    expect(actionValues(mdp, values).map((row, state) => dot(row, policy[state]))).toEqual(near(values));
    const nudged = (state, action, by) =>
      stateValues(
        mdp,
        theta.map((row, s) => softmax(row.map((logit, a) => logit + (s === state && a === action ? by : 0)))),
      )[mdp.start];
    const slopes = theta.map((row, s) =>
      row.map((_, a) => (nudged(s, a, 1e-5) - nudged(s, a, -1e-5)) / 2e-5),
    );
    expect(exactPolicyGradient(mdp, policy)).toEqual(near(slopes));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("sampled gradients average to the exact one", () => {
  const mdp = corridor({ length: 3, slip: 0.2, stepCost: 0.1 });
  const [policy, random] = [
    [
      [0.3, 0.7],
      [0.6, 0.4],
      [0.5, 0.5],
    ],
    new Random(0),
  ];
  const estimates = range(20_000).map(() => {
    const episode = sampleEpisode(mdp, policy, random);
    return sampledPolicyGradient(policy, episode, returnsToGo(episode.map(({ reward }) => reward))).flat();
  });
  exactPolicyGradient(mdp, policy)
    .flat()
    .forEach((exact, index) => {
      const { mean, standardError } = meanInterval(estimates.map((each) => each[index]));
      expect(Math.abs(mean - exact)).toBeLessThan(4 * standardError);
      expect(Math.abs(exact)).toBeGreaterThan(4 * standardError);
    });
});

test("a policy that is no distribution, or that never ends an episode, is refused", () => {
  const walk = corridor({ length: 2 });
  expect(() =>
    stateValues(walk, [
      [1, 1],
      [0, 1],
    ]),
  ).toThrow(/add up to 1/);
  expect(() =>
    stateValues(walk, [
      [0, 1],
      [1, 0],
    ]),
  ).toThrow(/never ends/);
});

test("GAE is the geometric mixture of the n-step targets, less the value", () => {
  const steps = fc.array(fc.tuple(number(-1, 1), number(-1, 1)), { minLength: 1, maxLength: 6 });
  const property = fc.property(steps, number(0, 1), number(0, 1), (pairs, gamma, lambda) => {
    const [rewards, values] = [0, 1].map((index) => pairs.map((pair) => pair[index]));
    const T = pairs.length;
    const weight = (n) => (n < T ? 1 - lambda : 1) * lambda ** (n - 1);
    const mixture = sum(range(T).map((k) => weight(k + 1) * nStepTargets(rewards, values, k + 1, gamma)[0]));
    expect(mixture - values[0]).toEqual(near(generalizedAdvantages(rewards, values, { gamma, lambda })[0]));
    expect(nStepTargets(rewards, values, Infinity, gamma)).toEqual(near(returnsToGo(rewards, gamma)));
  });
  fc.assert(property, { seed: 1 });
});

test("an episode's updates use the values from before it", () => {
  const episode = [0, 1, 0].map((state, t) => ({ state, action: 0, reward: t }));
  // The targets are 0 + 4, 1 + 2 and 2.
  expect(updatedValues([2, 4], episode, { n: 1, stepSize: 0.5 })).toEqual([2.5, 3.5]);
});

test("conjugate gradients solves n unknowns in n iterations", () => {
  const row = fc.array(number(-1, 1), { minLength: 4, maxLength: 4 });
  const property = fc.property(
    fc.array(row, { minLength: 4, maxLength: 4 }),
    fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 4, maxLength: 4 }),
    (root, g) => {
      const multiply = (v) => root.map((a, i) => v[i] + sum(root.map((b, j) => dot(a, b) * v[j])));
      expect(multiply(conjugateGradients(multiply, g, 4))).toEqual(near(g));
    },
  );
  fc.assert(property, { seed: 1 });
});

/** One action a trajectory. */
const taken = (observation, id) => ({ steps: [{ ...demonstration([], [id]).steps[0], observation }] });

test("TRPO moves a table's logits in proportion to the advantages, however rare the state or the action", () => {
  const policy = new TablePolicy({ states: 2, actions: 2 });
  policy.variables[0].assign(
    tf.tensor2d([
      [0, 0],
      [0, Math.log(4)],
    ]),
  );
  // The batch has the policy's own frequencies: state 0 is four times as common as state 1.
  const visits = [
    [0, 0, 10, 1],
    [0, 1, 10, -1],
    [1, 0, 1, 0.8],
    [1, 1, 4, -0.2],
  ];
  const batch = visits.flatMap(([state, action, count, advantage]) =>
    range(count).map(() => [taken(state, action), [advantage]]),
  );
  const tensors = tf.memory().numTensors;
  const { kl } = trpoStep(
    policy,
    batch.map(([each]) => each),
    batch.map(([, each]) => each),
    { maxKl: 0.001, damping: 1e-5 },
  );
  expect(tf.memory().numTensors).toBe(tensors);
  const [a, b, c, d] = readWeights(policy)[0];
  expect((a - b) / (c - d + Math.log(4))).toBeCloseTo(2 / 1, 2);
  expect(kl).toBeGreaterThan(0.0002);
  expect(kl).toBeLessThanOrEqual(0.001);
});

test("TRPO keeps a network within the limit, and leaves it alone when there is nothing to gain", () => {
  const [policy, random] = [new MlpPolicy({ inputs: 2, actions: 3, hidden: [8], seed: 0 }), new Random(0)];
  const batch = range(30).map(() => taken([random.normal(), random.normal()], random.integer(0, 2)));
  const before = batch.map(({ steps }) => policy.probabilities(steps[0].observation));
  const weights = readWeights(policy);
  expect(
    trpoStep(
      policy,
      batch,
      batch.map(() => [0]),
    ).fraction,
  ).toBe(0);
  expect(readWeights(policy)).toEqual(weights);

  const step = trpoStep(
    policy,
    batch,
    batch.map(() => [random.normal()]),
    { maxKl: 0.05 },
  );
  const kl = mean(
    batch.map(({ steps }, i) =>
      dot(
        before[i],
        policy.probabilities(steps[0].observation).map((p, a) => Math.log(before[i][a] / p)),
      ),
    ),
  );
  expect(step).toMatchObject({ kl: near(kl) });
  expect([step.gain > 0, kl > 0.01, kl <= 0.05]).toEqual([true, true, true]);
});
