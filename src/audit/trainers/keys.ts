// Finds a trainer's settings where other tools put them, and says which of the rest it would not know.
import once from "lodash/once.js";
import { z } from "zod";
import { packageRoot } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { isDeepStrictEqual } from "../../host/values.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { listOf } from "../../io/words.js";

export type Trainer = "trl-grpo" | "trl-rloo" | "verl";

const allKeys = once(() =>
  readJson(z.record(z.string(), z.array(z.string())), join(packageRoot, "data", "trainer-keys.json")),
);

/** Every setting that the trainer has, whether or not it bears on the algorithm. */
export const keysOf = (trainer: Trainer): ReadonlySet<string> => new Set(allKeys()[trainer]);

export const verlSection = /^(actor_rollout_ref|algorithm|data|trainer|critic|reward\w*|distillation)\./;
/** A section with one of these, or with such a name, holds TRL's settings. Another's `beta` may be an optimiser's. */
const trlKey =
  /^(num_generations|num_iterations|scale_rewards|epsilon_high|steps_per_generation|generation_batch_size|importance_sampling_level|max_completion_length|gradient_accumulation_steps|per_device_train_batch_size)$/;
const trlSection = /^(trl|grpo|rloo|rl|train(ing|er)?|config|args)(_?(args|arguments|config))?$/i;

/** The same settings, with those that lay in a section of another tool's moved to where the trainer has them. */
export function unnested(
  given: ReadonlyMap<string, unknown>,
  trainer: Trainer,
  place: string,
): { settings: Map<string, unknown>; notes: string[] } {
  const own = keysOf(trainer);
  const keys = [...given.keys()];
  const split = (key: string): [string, string] => {
    const at = trainer === "verl" ? key.search(/\.(actor_rollout_ref|algorithm)\./) : key.lastIndexOf(".");
    return [key.slice(0, at + 1), key.slice(at + 1)];
  };
  const holdsSettings = ([section, name]: [string, string]): boolean =>
    trainer === "verl"
      ? !verlSection.test(section)
      : own.has(name) && (trlKey.test(name) || trlSection.test(section.split(".").at(-2) ?? ""));
  const sections = new Set(
    keys
      .map(split)
      .filter(holdsSettings)
      .map(([section]) => section),
  );
  sections.delete("");
  if (sections.size > 20)
    throw new InputError(`${place}: ${sections.size} sections hold its settings. Give one.`);

  const settings = new Map<string, unknown>();
  const origins = new Map<string, string>();
  for (const [key, value] of given) {
    const section =
      [...sections].findLast(
        (each) =>
          key.startsWith(each) && (trainer === "verl" || own.has(key.slice(each.length).split(".")[0])),
      ) ?? "";
    // Axolotl keeps the batch's size outside its "trl" section, under a name of its own.
    const isAxolotls = key === "micro_batch_size" && sections.has("trl.");
    const name = isAxolotls ? "per_device_train_batch_size" : key.slice(section.length);
    if (settings.has(name) && !isDeepStrictEqual(settings.get(name), value))
      throw new InputError(
        `${place}: ${origins.get(name)} and ${key} differ. Keep the one that the trainer gets.`,
      );
    settings.set(name, value);
    origins.set(name, key);
  }
  const names = [...sections].map((section) => `"${section.slice(0, -1)}"`);
  return {
    settings,
    notes: names.length > 0 ? [`The settings under ${listOf(names)} were read as the trainer's own.`] : [],
  };
}

/** Words in the names that forks, other releases and other trainers have for parts of the algorithm. */
const algorithmic =
  /(^|[._])(n|k|kl|adv|advantages?|clip\w*|groups?|generations?|samples|rollouts|loss|entropy|epsilon|eps|beta|gamma|lam(bda)?|ppo|whiten|baseline)(_|$)/i;

/** Remarks on keys that were not read, and whose absence from the recipe could mislead. */
export function unknownKeyNotes(unread: readonly string[], trainer: Trainer, title: string): string[] {
  const own = keysOf(trainer);
  const isOwn = (key: string): boolean =>
    key.split(".").some((_, at, parts) => own.has(parts.slice(0, at + 1).join(".")));
  const matters = (key: string): boolean =>
    /^(algorithm|actor_rollout_ref\.(actor\.policy_loss|rollout\.agent))\./.test(key) ||
    (algorithmic.test(key.split(".").at(-1)!) &&
      !/adam|optim|lora|grad|wandb|batch_size|max_token/i.test(key));
  const unknown = unread.filter((key) => !isOwn(key) && matters(key));
  const files = unread.filter((key) => /^(config|config_name|config_path|defaults|recipe)$/.test(key));
  return [
    ...unknown
      .slice(0, 20)
      .map(
        (key) => `${key} is unknown to ${title}, and was not read. A fork or another release may act on it.`,
      ),
    ...(unknown.length > 20 ? [`${unknown.length - 20} more such keys are in \`unread\`.`] : []),
    ...files.map((key) => `${key} names another file, whose settings were not read.`),
  ];
}
