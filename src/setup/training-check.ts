// One GRPO update of a small transformer with LoRA, on the backend in use, set against stored values.
import { join } from "node:path";
import { z } from "zod";
import { packageRoot } from "../host/package.js";
import { readJson } from "../io/json-file.js";
import { Adapter } from "../lm/lora.js";
import { LanguagePolicy } from "../lm/policy.js";
import { tinyTransformer } from "../lm/tiny.js";
import { range } from "../runtime/collections.js";
import { measureRates } from "../runtime/machine.js";
import { numbersOf } from "../runtime/ops.js";
import { Random } from "../runtime/random.js";
import { createLearner } from "../train/learner.js";
import { demonstration } from "../methods/imitation.js";
import { update } from "../train/update.js";

/** The sampled tokens' log-probabilities, how the update changed them, and the length of its gradient. */
const valuesSchema = z.object({
  logProbs: z.array(z.number()),
  changes: z.array(z.number()),
  gradientNorm: z.array(z.number()),
});
type Values = z.output<typeof valuesSchema>;

/** NVIDIA's recent cards multiply with 10 bits of fraction by default, so this leaves room for that. */
const tolerance = 0.02;

export interface TrainingCheck {
  passed: boolean;
  /** The largest relative distance from the stored values. */
  error: number;
  stepSeconds: number;
  gigaflops: number;
}

export async function checkTraining(
  expected: Values = readJson(valuesSchema, join(packageRoot, "data", "training-check.json")),
): Promise<TrainingCheck> {
  const { values } = await trainingStep();
  const distances = valuesSchema.keyof().options.map((name) => {
    const differences = expected[name].map((value, index) => values[name][index] - value);
    return Math.hypot(...differences) / Math.hypot(...expected[name]);
  });
  const error = Math.max(...distances);
  // The first step also paid for starting up.
  const { seconds } = await trainingStep();
  return { passed: error < tolerance, error, stepSeconds: seconds, gigaflops: measureRates().flops / 1e9 };
}

export async function trainingStep(): Promise<{ values: Values; seconds: number }> {
  const words = range(255).map(String);
  const model = tinyTransformer({ words, layers: 4, width: 128, seed: 0 });
  const adapter = new Adapter(model.decoder.config, { seed: 0 });
  const policy = new LanguagePolicy(model, { adapter, recompute: true });
  const random = new Random("training check");
  const tokens = (count: number): number[] => range(count).map(() => random.integer(1, words.length));
  const prompt = tokens(128);
  const group = range(4).map((member) => demonstration(prompt, tokens(4 + member)));
  const scored = (): number[] => numbersOf(() => policy.score(group).logProbs);

  const logProbs = scored();
  group.flatMap(({ steps }) => steps).forEach((step, index) => (step.logProb = logProbs[index]));
  group.forEach(({ steps }, member) => (steps[0].reward = member % 3));
  const learner = createLearner({ policy, recipe: "grpo", optimizer: { learningRate: 1e-4, epsilon: 1e-4 } });
  const start = performance.now();
  const { gradientNorm = NaN } = await update(learner, group, { random, maxLength: 8 });
  const changes = scored().map((logProb, index) => logProb - logProbs[index]);
  const seconds = (performance.now() - start) / 1000;
  for (const owner of [learner.optimizer, adapter, model]) owner.dispose();
  return { values: { logProbs, changes, gradientNorm: [gradientNorm] }, seconds };
}
