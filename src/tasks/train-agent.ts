import { z } from "zod";
import { seedList } from "../ablation/sweep.js";
import type { AgentTask } from "../agents/task.js";
import { join } from "../host/paths.js";
import { count } from "../io/numbers.js";
import { validateOptions } from "../io/validate.js";
import { runTraining } from "./agent/engine.js";
import type { TrainResults } from "./agent/results.js";
import { defaultModel, type GivenSettings, givenSettingsSchema } from "./agent/settings.js";
import { sourceOf } from "./agent/source.js";

/** Any of the task's settings may be given here too, and then overrides the task's. */
export interface TrainAgentOptions extends GivenSettings {
  /** A Llama, Qwen2 or Qwen3 model: its name on Hugging Face, or a folder. Default SmolLM2-135M-Instruct. */
  model?: string;
  /** A count n, for the seeds 0 to n - 1, or a list. Default 1. */
  seeds?: number | readonly number[];
  /** Where the adapter, the results and the report go. Default runs/<task>. */
  out?: string;
}

const optionsSchema = z.object({
  ...givenSettingsSchema.shape,
  model: z.string().default(defaultModel),
  seeds: z.union([count, z.array(z.int().min(0)).min(1)]).default(1),
  out: z.string().optional(),
});

/**
 * Trains a LoRA adapter on a task, and scores held-out problems before and after, as `arl train` does. A task that is
 * given by name, or as a module's path, resumes after a kill. An object is trained anew, since its code may have changed.
 */
export async function trainAgent<Problem>(
  task: AgentTask<Problem> | string,
  options: TrainAgentOptions = {},
): Promise<TrainResults> {
  const { model, seeds, out, ...settings } = validateOptions(optionsSchema, options, "trainAgent");
  const source = await sourceOf(task as AgentTask | string);
  const placement = { out: out ?? join("runs", source.name.replace(/[^\w-]+/g, "-")) };
  const outcome = await runTraining({ source, model, settings }, seedList(seeds), placement);
  return (outcome as { results: TrainResults }).results;
}
