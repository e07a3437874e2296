// The reader's counterpart of a pretrained model: supervised training on generated conversations alone.
import { z } from "zod";
import { packageRoot } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { writeWhole } from "../../io/write.js";
import { readWeights, writeWeights } from "../../policies/weights.js";
import { imitate } from "../../methods/imitation.js";
import { examplesOf } from "../dataset.js";
import { generateConversations } from "../generator/generate.js";
import { demonstrationsOf } from "./demonstrations.js";
import { featureNames, Reader } from "./policy.js";

export const warmStartPath: string = join(packageRoot, "data", "reader-warm-start.json");

const checkpointSchema = z.object({
  version: z.literal(1),
  features: z.array(z.string()),
  weights: z.array(z.array(z.number())),
});
type Checkpoint = z.output<typeof checkpointSchema>;

/** No seed that a user gives the generator is this one, so the warm start has seen none of their questions. */
const seed = "warm-start";

/** Trains a new warm start. These settings had the best cross-validation F1 of those tried. */
export async function buildWarmStart(): Promise<Checkpoint> {
  const conversations = [
    ...generateConversations("locomo", { seed, size: 24 }),
    ...generateConversations("longmemeval", { seed, size: 60 }),
  ];
  const reader = new Reader();
  await imitate({
    policy: reader,
    demonstrations: demonstrationsOf(conversations.flatMap((conversation) => examplesOf(conversation))),
    epochs: 3,
    batchSize: 32,
    optimizer: { learningRate: 0.02, schedule: "cosine", weightDecay: 1 },
    seed: 0,
  });
  const weights = readWeights(reader).map((values) =>
    Array.from(values, (value) => Number(value.toPrecision(6))),
  );
  return { version: 1, features: featureNames, weights };
}

export async function saveWarmStart(checkpoint: Checkpoint): Promise<void> {
  await writeWhole(warmStartPath, `${JSON.stringify(checkpoint)}\n`);
}

export function readWarmStart(): Checkpoint {
  const checkpoint = readJson(checkpointSchema, warmStartPath);
  if (checkpoint.features.join() !== featureNames.join()) {
    throw new InputError(
      `${warmStartPath} was trained on other features. Rebuild it with \`arl reader warm-start\`.`,
    );
  }
  return checkpoint;
}

/** A new reader with the warm start's weights: the experiment's base arm, and where every other arm begins. */
export function warmReader(): Reader {
  const reader = new Reader();
  writeWeights(reader, readWarmStart().weights);
  return reader;
}
