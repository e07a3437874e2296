// A run in progress, as one safetensors file: the weights, the optimiser's moments, and the rest as metadata.
import { existsSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../io/errors.js";
import { formats } from "../io/formats.js";
import { sha256 } from "../io/hash.js";
import { parseJson } from "../io/json-file.js";
import { SafetensorsFile, type StoredTensor, writeSafetensors } from "../io/safetensors.js";
import { validate } from "../io/validate.js";
import { assignStored, toStored } from "../policies/weights.js";
import type { tf } from "../runtime/backend.js";
import { type Learner, learnerTensors, numbered } from "./learner.js";
import type { UpdateRecord } from "./train.js";

export interface CheckpointOptions {
  path: string;
  /** The least time between two saves. Default 60. The last update is always saved. */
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

export class Checkpoint<Observation> {
  private readonly variables: Map<string, tf.Variable>;
  private readonly run: string;
  private lastSave = performance.now();

  /** `run` holds the settings. A file that was saved under others is refused. */
  constructor(
    private readonly options: CheckpointOptions,
    private readonly learner: Learner<Observation>,
    run: object,
    oldVersions: readonly tf.Variable[],
  ) {
    this.run = JSON.stringify(run);
    this.variables = new Map([
      ...numbered("policy", learner.policy.variables),
      ...learnerTensors(learner),
      ...numbered("stale", oldVersions),
    ]);
  }

  /** Puts the learner back as it was saved, and returns the history until then. */
  restore(): UpdateRecord[] | undefined {
    const { path } = this.options;
    if (!existsSync(path)) return undefined;
    const file = openIntact(path);
    const { run, state } = file.metadata;
    if (run !== this.run)
      throw new InputError(`${path} is from a run with other settings. Delete it, or name another file.`);
    const { steps, policyVersion, baseline, entropyBonus, history } = validate(
      stateSchema,
      parseJson(state, path),
      path,
    );
    assignStored(this.variables, file);
    Object.assign(this.learner, { version: policyVersion, baseline, entropyBonus });
    this.learner.optimizer.steps = steps;
    if (this.learner.implicitReward) this.learner.implicitReward.optimizer.steps = policyVersion;
    return history;
  }

  async saveIfDue(history: readonly UpdateRecord[], isLast: boolean): Promise<void> {
    const { path, everySeconds = 60 } = this.options;
    if (!isLast && performance.now() - this.lastSave < 1000 * everySeconds) return;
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
      run: this.run,
      state,
      checksum: checksumOf(state, tensors),
    });
    this.lastSave = performance.now();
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
