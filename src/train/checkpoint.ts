// A run in progress, as one safetensors file: the weights, the optimiser's moments, and the rest as metadata.
import { z } from "zod";
import { exists } from "../host/files.js";
import { InputError } from "../io/errors.js";
import { formats } from "../io/formats.js";
import { sha256 } from "../io/hash.js";
import { parseJson } from "../io/json-file.js";
import { changedSettings } from "../io/run-identity.js";
import { SafetensorsFile, type StoredTensor, writeSafetensors } from "../io/safetensors.js";
import { validate, validateOptions } from "../io/validate.js";
import { listOf } from "../io/words.js";
import { assignStored, readWeights, toStored, type Weights, writeWeights } from "../policies/weights.js";
import type { tf } from "../runtime/backend.js";
import { type Learner, learnerTensors, numbered } from "./learner.js";
import type { UpdateRecord } from "./metrics.js";

export interface CheckpointOptions {
  path: string;
  /** The least time between two saves. Default 60. The first and the last update are always saved. */
  everySeconds?: number;
}

const formatVersion = String(formats.checkpoint);

const stateSchema = z.object({
  steps: z.int().min(0),
  policyVersion: z.int().min(0),
  baseline: z.number(),
  entropyBonus: z.object({ weight: z.number(), isPaid: z.boolean() }),
  history: z.array(
    z
      .object({
        update: z.int(),
        samples: z.int(),
        reward: z.number(),
        length: z.number(),
        noVariance: z.number(),
      })
      .catchall(z.number()),
  ),
});

const optionsSchema = z.object({
  path: z.string().min(1),
  everySeconds: z.number().min(0).or(z.literal(Infinity)).default(60),
});
const settingsSchema = z.record(z.string(), z.unknown());

export class Checkpoint<Observation> {
  private readonly options: Required<CheckpointOptions>;
  private readonly variables: Map<string, tf.Variable>;
  /** As JSON: the settings, and the source of the recipe's functions. */
  private readonly identity: Record<"run" | "functions", string>;
  /** The policy as it was given, kept until the file can bring the run back without it. */
  private given?: Weights;
  private lastSave = performance.now();

  /** `run` holds the settings. A file that was saved under others is refused. */
  constructor(
    options: CheckpointOptions,
    private readonly learner: Learner<Observation>,
    run: object,
    oldVersions: readonly tf.Variable[],
  ) {
    this.options = validateOptions(optionsSchema, options, "checkpoint");
    const { recipe, policy } = learner;
    const functions = Object.entries({ ...recipe, kl: recipe.kl?.estimator }).flatMap(([axis, choice]) =>
      typeof choice === "function" ? [[axis, choice.toString()]] : [],
    );
    this.identity = { run: JSON.stringify(run), functions: JSON.stringify(Object.fromEntries(functions)) };
    this.variables = new Map([
      ...numbered("policy", policy.variables),
      ...learnerTensors(learner),
      ...numbered("stale", oldVersions),
    ]);
    this.given = readWeights(policy);
  }

  /** Puts the learner back as it was saved, and returns the history until then. */
  restore(): UpdateRecord[] | undefined {
    const { path } = this.options;
    if (!exists(path)) return undefined;
    const file = openIntact(path);
    const { state } = file.metadata;
    const [settings, functions] = (["run", "functions"] as const).map((part) => {
      const [ours, theirs] = [
        this.identity[part],
        file.metadata[part] ?? (part === "run" ? "{}" : this.identity[part]),
      ];
      const parsed = (json: string): object => validate(settingsSchema, parseJson(json, path), path);
      return listOf(changedSettings(parsed(ours), parsed(theirs)));
    });
    if (settings)
      throw new InputError(
        `${path} is from a run with other settings (${settings}). Delete it, or name another file.`,
      );
    if (functions)
      console.warn(
        `${path} was saved with other code for ${functions}. The run goes on from it; delete it to start again.`,
      );
    const { steps, policyVersion, baseline, entropyBonus, history } = validate(
      stateSchema,
      parseJson(state, path),
      path,
    );
    // A file need not hold the initial weights. The policy as it was given then stands for them.
    const stored = [...this.variables].filter(
      ([name]) => !name.startsWith("initial.") || file.names.includes(name),
    );
    assignStored(new Map(stored), file);
    if (stored.length === this.variables.size) this.given = undefined;
    Object.assign(this.learner, { version: policyVersion, baseline, entropyBonus });
    this.learner.optimizer.steps = steps;
    if (this.learner.implicitReward) this.learner.implicitReward.optimizer.steps = policyVersion;
    return history;
  }

  async saveIfDue(history: readonly UpdateRecord[], isLast: boolean): Promise<void> {
    const { path, everySeconds } = this.options;
    if (!isLast && !this.given && performance.now() - this.lastSave < 1000 * everySeconds) return;
    const { optimizer, version, baseline, entropyBonus } = this.learner;
    const state = JSON.stringify({
      steps: optimizer.steps,
      policyVersion: version,
      baseline,
      entropyBonus,
      history,
    });
    const tensors = toStored(this.variables);
    await writeSafetensors(path, tensors, {
      checkpoint: formatVersion,
      ...this.identity,
      state,
      checksum: checksumOf(state, tensors),
    });
    this.lastSave = performance.now();
    this.given = undefined;
  }

  /** After a failure before the first save: the next call would take a half-trained policy for the run's start. */
  undoIfUnsaved(): void {
    if (this.given) writeWeights(this.learner.policy, this.given);
  }
}

function checksumOf(state: string, tensors: Record<string, StoredTensor>): string {
  const names = Object.keys(tensors).sort();
  return sha256(state, ...names.flatMap((name) => [name, tensors[name].values]));
}

/** The format has no check of its own, and a changed byte in a weight would otherwise train on unnoticed. */
function openIntact(path: string): SafetensorsFile {
  const remedy = "Delete it to start this run again.";
  let file: SafetensorsFile;
  let tensors: Record<string, StoredTensor>;
  try {
    file = new SafetensorsFile(path);
    tensors = Object.fromEntries(file.names.map((name) => [name, file.read(name)]));
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${error.message} ${remedy}`) : error;
  }
  const { checkpoint, state = "", checksum } = file.metadata;
  if (checkpoint !== formatVersion)
    throw new InputError(
      `${path} is not a checkpoint of format ${formatVersion}. A later release may read it.`,
    );
  if (checksum !== checksumOf(state, tensors))
    throw new InputError(`${path}: the file is damaged: it does not match its checksum. ${remedy}`);
  return file;
}
