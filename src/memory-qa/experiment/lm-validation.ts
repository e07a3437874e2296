// How a language model's settings are chosen: on the validation questions. No test question is read here.
import { downloadProgress } from "../../display/downloads.js";
import { progressBar } from "../../display/progress.js";
import { outlineModel } from "../../lm/files/pretrained.js";
import type { Adapter } from "../../lm/lora.js";
import { benchmarkNames } from "../benchmarks/types.js";
import type { Dataset } from "../dataset.js";
import type { LmPreset } from "../lm/presets.js";
import { tokenF1 } from "../metrics.js";
import { budgetOf, loadAgent, requireFit } from "./budget.js";
import { type CrossValidation, heldOutGains } from "./cross-validation.js";
import { curriculum } from "./plan.js";

export async function validateWithModel(
  dataset: Dataset,
  preset: LmPreset,
  seeds: readonly number[],
): Promise<CrossValidation[]> {
  const outline = await outlineModel(preset.model, downloadProgress);
  requireFit(await budgetOf(dataset, outline, preset, 1));
  const agent = await loadAgent(outline, preset);
  const training = curriculum(dataset, "B");
  const heldOut = benchmarkNames.flatMap((benchmark) =>
    dataset[benchmark].validation.map((example) => ({ ...example, benchmark })),
  );
  const score = async (adapter: Adapter, seed: number): Promise<number[]> => {
    const answers = await agent.answer(
      heldOut.map(({ query }) => query),
      adapter,
      seed,
    );
    return answers.map((answer, index) => tokenF1(answer, heldOut[index].answer));
  };

  const progress = progressBar("Training", seeds.length * preset.epochs * training.length);
  let base: number[] | undefined;
  const trained: number[][] = [];
  try {
    for (const seed of seeds) {
      const adapter = agent.newAdapter(seed);
      // A new adapter changes nothing, so it answers as the base model does.
      base ??= await score(adapter, seed);
      await agent.train(adapter, training, { seed, onUpdate: () => progress.advance() });
      trained.push(await score(adapter, seed));
      adapter.dispose();
    }
  } finally {
    progress.finish();
    agent.model.dispose();
  }
  return heldOutGains(heldOut, base!, trained, preset.optimizer.learningRate);
}
