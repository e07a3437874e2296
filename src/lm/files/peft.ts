// Adapters on disk, in the format of Hugging Face's PEFT.
import { z } from "zod";
import { join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { SafetensorsFile, writeSafetensors } from "../../io/safetensors.js";
import { writeWhole } from "../../io/write.js";
import { assignStored, toStored } from "../../policies/weights.js";
import { projections } from "../config.js";
import { Adapter } from "../lora.js";
import type { LanguageModel } from "../model.js";

const prefix = "base_model.model.";
const notImplemented = { error: "this setting is not implemented" };
const off = z.literal(false, notImplemented).nullish();
const empty = z
  .unknown()
  .refine((value) => !value || (typeof value === "object" && Object.keys(value).length === 0), notImplemented)
  .optional();

const configSchema = z.object({
  peft_type: z.literal("LORA"),
  r: z.int().min(1).max(4096),
  lora_alpha: z.number().positive(),
  use_rslora: z.boolean().nullish(),
  alora_invocation_tokens: z.array(z.int().min(0)).nullish(),
  bias: z.literal("none", notImplemented).optional(),
  // Some other initialisations also change the base model's weights.
  init_lora_weights: z.literal([true, false, "gaussian", "eva", "orthogonal"], notImplemented).optional(),
  use_dora: off,
  lora_bias: off,
  fan_in_fan_out: off,
  rank_pattern: empty,
  alpha_pattern: empty,
  modules_to_save: empty,
  layer_replication: empty,
  layers_to_transform: z.null(notImplemented).optional(),
});

/** Writes adapter_config.json and adapter_model.safetensors, which `PeftModel.from_pretrained` reads. */
export async function saveAdapter(model: LanguageModel, adapter: Adapter, folder: string): Promise<void> {
  const { rank, alpha, targets, invocation } = adapter.settings;
  const config = {
    peft_type: "LORA",
    task_type: "CAUSAL_LM",
    base_model_name_or_path: model.name,
    r: rank,
    lora_alpha: alpha,
    lora_dropout: 0,
    bias: "none",
    target_modules: targets,
    alora_invocation_tokens: invocation,
  };
  await writeSafetensors(join(folder, "adapter_model.safetensors"), toStored(adapter.weights, prefix));
  await writeWhole(join(folder, "adapter_config.json"), `${JSON.stringify(config, null, 2)}\n`);
}

export function loadAdapter(model: LanguageModel, folder: string): Adapter {
  const config = readJson(configSchema, join(folder, "adapter_config.json"));
  const file = new SafetensorsFile(join(folder, "adapter_model.safetensors"));
  // target_modules may be a pattern, so the targets are read off the weights.
  const targets = projections.filter((target) => file.names.some((name) => name.includes(`.${target}.`)));
  const adapter = new Adapter(model.decoder.config, {
    rank: config.r,
    // Rank-stabilised LoRA divides alpha by the root of the rank.
    alpha: config.lora_alpha * (config.use_rslora ? Math.sqrt(config.r) : 1),
    targets: targets.length > 0 ? targets : undefined,
    invocation: config.alora_invocation_tokens ?? undefined,
    seed: 0,
  });
  try {
    const extra = file.names.find((name) => !adapter.weights.has(name.slice(prefix.length)));
    if (extra) throw new InputError(`${file.path}: ${extra} is not a LoRA weight of ${model.name}'s layers.`);
    assignStored(adapter.weights, file, prefix);
  } catch (error) {
    adapter.dispose();
    throw error;
  }
  return adapter;
}
