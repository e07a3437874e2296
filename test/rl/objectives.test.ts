// The objectives of chapters 15 to 22, against TRL, PyTorch, SciPy and values worked out on paper.
import fc from "fast-check";
import { beforeAll, describe, expect, test, vi } from "vitest";
import * as arl from "../../src/index.js";
import { lengthAdaptiveLambda } from "../../src/rl/advantages.js";
import { estimateAdvantages } from "../../src/rl/estimate.js";
import { resolveRecipe } from "../../src/rl/recipes.js";
import { lengthRewards } from "../../src/rl/shaping.js";
import { decoupledRatioSurrogate, doubleSidedMaskSurrogate } from "../../src/rl/surrogates.js";
import { sumsByLengths } from "../../src/runtime/ops.js";
import { implicitRewardLoss } from "../../src/train/implicit-reward.js";
import { fixtureJson, fixturePath } from "../fixtures/files.js";
import { relativeGap } from "../fixtures/lm/agreement.js";
import { near } from "../fixtures/near.js";

const { tf, range, sum, recipes } = arl;
const expected = fixtureJson("peers/objectives.json");
beforeAll(arl.ready);

function advantagesOf(advantage, group) {
  const recipe = resolveRecipe({ ...recipes["trl-grpo"], advantage });
  const batch = group.map((each) => ({
    group: "g",
    reward: sum(each.rewards),
    sampledLogProbs: [],
    ...each,
  }));
  return estimateAdvantages(batch, recipe);
}

/** The loss and the gradients of the first optimiser step that `work` takes. */
async function firstStep(policy, work) {
  let first;
  const spy = vi.spyOn(arl.AdamW.prototype, "minimize").mockImplementation((parts) => {
    const { value, grads } = tf.variableGrads([parts].flat()[0], policy.variables);
    first ??= {
      loss: value.arraySync(),
      gradients: policy.variables.map(({ name }) => grads[name]?.dataSync()),
    };
    return { loss: 0, gradientNorm: 0, learningRate: 0 };
  });
  await work().finally(() => spy.mockRestore());
  return first;
}

describe("DPO", () => {
  const fitting = { epochs: 1, batchSize: 100, optimizer: { learningRate: 0.1 }, seed: 0 };

  test("has the loss and the LoRA gradients of TRL's DPOTrainer", async () => {
    const { pairs, beta, loss, gradients } = expected.dpo;
    const model = await arl.loadModel(fixturePath("lm/llama"));
    const adapter = arl.loadAdapter(model, fixturePath("lm/llama/lora"));
    const policy = new arl.LanguagePolicy(model, { adapter });
    const given = pairs.map(({ prompt, chosen, rejected }) => ({
      chosen: arl.demonstration(prompt, chosen),
      rejected: arl.demonstration(prompt, rejected),
    }));
    const ours = await firstStep(policy, () => arl.trainDpo({ policy, pairs: given, beta, ...fitting }));
    expect(Math.abs(loss - Math.LN2)).toBeGreaterThan(0.01);
    expect(ours.loss).toEqual(near(loss));
    [...adapter.weights.keys()].forEach((name, index) =>
      expect(relativeGap(ours.gradients[index], gradients[`base_model.model.${name}`])).toBeLessThan(1e-4),
    );
  });

  test("as a recipe, has the gradient of the loss over all of a group's pairs", async () => {
    const random = new arl.Random(0);
    const environment = arl.codes();
    const [policy, reference] = range(2).map(
      () => new arl.TablePolicy({ ...environment, initialLogit: () => random.normal() }),
    );
    const group = await arl.rollOut({ policy, environment, problems: [0], groupSize: 4, random });
    group.forEach(({ steps }, member) => (steps.at(-1).reward = member));
    const pairs = group.flatMap((chosen, i) => group.slice(0, i).map((rejected) => ({ chosen, rejected })));
    const recipe = { ...recipes["online-dpo"], advantage: { kind: "preference", beta: 0.7 } };
    const learner = arl.createLearner({ policy, reference, recipe, optimizer: fitting.optimizer });

    const online = await firstStep(policy, () => arl.update(learner, group, { random, maxLength: 16 }));
    const offline = await firstStep(policy, () =>
      arl.trainDpo({ policy, reference, pairs, beta: 0.7, ...fitting }),
    );
    expect(relativeGap(online.gradients[0], offline.gradients[0])).toBeLessThan(1e-5);
  });

  test("on noisy labels, finds the tilted policy", async () => {
    const policy = new arl.TablePolicy({ actions: 2, initialLogit: (_, a) => Math.log([0.8, 0.2][a]) });
    const [zero, one] = range(2).map((id) => ({ steps: [{ observation: 0, id, isAction: true }] }));
    const pairs = range(4).map((i) =>
      i < 3 ? { chosen: one, rejected: zero } : { chosen: zero, rejected: one },
    );
    const optimizer = { learningRate: 0.1, schedule: "linear" };
    await arl.trainDpo({ policy, pairs, beta: 0.5, ...fitting, epochs: 150, optimizer });
    // Odds of 3 to 1 are a reward gap of log 3, which beta = 0.5 turns into a factor of 9: 0.8 against 1.8.
    expect(policy.probabilities(0)[1]).toBeCloseTo(1.8 / 2.6, 2);
  });
});

test.each([
  ["decoupled", (input) => decoupledRatioSurrogate(input, { low: 0.2, high: 0.28 }).objective.sum()],
  ["mask", (input) => doubleSidedMaskSurrogate(input, { low: 0.3, high: 0.5 }).objective.sum()],
  ["implicit", ({ logProbs }) => implicitRewardLoss(logProbs, tf.tensor1d(expected.losses.outcomes))],
])("%s has PyTorch's value and gradient", (name, objective) => {
  const [now, sampledLogProbs, startLogProbs, advantages] = ["now", "old", "start", "advantages"].map((key) =>
    tf.tensor1d(expected.losses[key]),
  );
  const { value, grad } = tf.valueAndGrad((logProbs) =>
    objective({ logProbs, sampledLogProbs, startLogProbs, advantages }),
  )(now);
  expect(value.arraySync()).toEqual(near(expected.losses[name].value));
  expect(grad.arraySync()).toEqual(near(expected.losses[name].gradient));
});

test("GiGPO, on paper", () => {
  // Returns at gamma 0.5: [0.25, 0.5, 1] and [0, 0]. State a has the mean 0.25, b is alone, and so is c.
  const group = [
    { rewards: [0, 0, 1], stateKeys: ["a", "a", "b"] },
    { rewards: [0, 0], stateKeys: ["a", "c"] },
  ];
  const rows = (settings) =>
    advantagesOf({ kind: "repeated-state", gamma: 0.5, ...settings }, group).map(
      ({ advantages }) => advantages,
    );
  expect(rows({ stepWeight: 2, normalize: false })).toEqual(
    near([
      [0.5, 1, 0.5],
      [-1, -0.5],
    ]),
  );
  const half = Math.SQRT1_2;
  expect(rows({})).toEqual(
    near([
      [half, half + 1, half],
      [-half - 1, -half],
    ]),
  );
});

test("PRIME's advantage, on paper", () => {
  // The mean process rewards are 0.2, -0.4 and 0, so the baselines are -0.2, 0.1 and -0.1.
  const group = [
    { rewards: [0, 1], processRewards: [0.1, 0.3] },
    { rewards: [0], processRewards: [-0.4] },
    { rewards: [0, 0], processRewards: [0.2, -0.2] },
  ];
  expect(advantagesOf({ kind: "implicit-process" }, group).map(({ advantages }) => advantages)).toEqual(
    near([[1.8, 1.5], [-1], [-0.3, -0.6]]),
  );
});

test("VAPO's two lambdas, on paper", () => {
  // Four tokens at alpha 0.5 have lambda 0.5. The errors are 0.1, 0.1, 0.1 and 0.6.
  const sequence = { rewards: [0, 0, 0, 1], values: [0.1, 0.2, 0.3, 0.4] };
  const [{ advantages, valueTargets }] = advantagesOf({ kind: "gae", lookahead: 0.5, criticLambda: 1 }, [
    sequence,
  ]);
  expect(advantages).toEqual(near([0.25, 0.3, 0.4, 0.6]));
  expect(valueTargets).toEqual(near([1, 1, 1, 1]));
  expect([10, 400].map((length) => lengthAdaptiveLambda(length, 0.05))).toEqual(near([0, 0.95]));
});

test("the length reward, on paper", () => {
  expect(lengthRewards([2, 4, 10, 2, 8], [true, true, true, false, false])).toEqual(
    near([0.5, 0.25, -0.5, 0, -0.25]),
  );
  expect(lengthRewards([3, 3], [true, false])).toEqual([0, 0]);
});

test("best-of-n's distribution is that of every possible draw, and its KL keeps to the bound", () => {
  const responses = fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 0, max: 2 })), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(responses, fc.integer({ min: 1, max: 4 }), (all, n) => {
      const chances = all.map(([weight]) => weight / sum(all.map(([each]) => each)));
      const scores = all.map(([, score]) => score);
      const counted = all.map(() => 0);
      for (const code of range(all.length ** n)) {
        const draws = range(n).map((place) => Math.floor(code / all.length ** place) % all.length);
        counted[
          arl.bestOfN(
            draws,
            draws.map((y) => scores[y]),
          )
        ] += draws.reduce((chance, y) => chance * chances[y], 1);
      }
      expect(arl.bestOfNDistribution(chances, scores, n)).toEqual(near(counted));
      expect(arl.klDivergence(counted, chances)).toBeLessThan(Math.log(n) - (n - 1) / n + 1e-9);
    }),
    { seed: 0 },
  );
});

test("votes pool their weights, ties go to the first, and no votes is an error", () => {
  expect(arl.majorityVote(["a", "b", "b"])).toBe("b");
  expect(arl.majorityVote(["a", "b", "b"], [4, 2, 2])).toBe("a");
  expect(() => arl.majorityVote([])).toThrow(/0 candidates/);
});

test("a judge's labels come with the chance that its principles give", () => {
  const principles = [(x) => x, (x) => x, (x) => -x, () => 0];
  const random = new arl.Random(0);
  expect(arl.preferenceChance(principles, 2, 1)).toBe(0.625);
  const labels = range(4000).map(() => Number(arl.judgePair(principles, [2, 1], random).chosen === 2));
  expect(Math.abs(arl.mean(labels) - 0.625)).toBeLessThan(0.03);
});

test("sums by lengths allow an empty piece, and pass gradients back", () => {
  const weighted = (x) => sumsByLengths(x, [2, 0, 1]).mul([1, 10, 100]).sum();
  const { value, grad } = tf.valueAndGrad(weighted)(tf.tensor1d([1, 2, 3]));
  expect([value.arraySync(), grad.arraySync()]).toEqual([303, [1, 1, 100]]);
});

test("power is SciPy's, and sampleSize is the first n that has it", () => {
  for (const { effect, n, power } of expected.power)
    expect(Math.abs(arl.power({ effect, deviation: 1, n }) - power)).toBeLessThan(1e-5);
  // Miller's example needs 969 under the normal distribution, and Student's t adds two.
  expect(arl.sampleSize({ effect: 0.03, deviation: 1 / 3 })).toBe(971);
  expect(() => arl.sampleSize({ effect: 0, deviation: 1 })).toThrow(/so small an effect/);
});
