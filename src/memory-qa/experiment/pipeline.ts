// The one way in which runs are made: train each, then answer batch by batch. No gold test answer is read here.
// Each piece is stored as it ends, under the content of all that it depends on, and is never made twice.
import attempt from "lodash/attempt.js";
import { z } from "zod";
import { provenance, type RunIdentity, RunStore } from "../../ablation/store.js";
import { progressBar } from "../../display/progress.js";
import { readFile, removeFile } from "../../host/files.js";
import { join } from "../../host/paths.js";
import { sha256, uniqueName } from "../../io/hash.js";
import { digestOf } from "../../io/run-identity.js";
import { makeFolder } from "../../io/write.js";
import { chunks, groupBy, inParallel, joined } from "../../runtime/collections.js";
import { sum } from "../../stats/describe.js";
import type { AnswerAgent, RunSpec, SavedModel } from "./answer-agent.js";
import { requireFit } from "./budget.js";

/** One entry an update. */
export const trainingLogSchema = z.array(
  z.object({ question: z.string(), reward: z.number(), noVariance: z.number() }),
);
export type TrainingLog = z.output<typeof trainingLogSchema>;

/** `weights` is a checksum of the model's files. */
const trainedSchema = z.object({ training: trainingLogSchema, weights: z.string() });
type TrainedRun = RunSpec & SavedModel & z.output<typeof trainedSchema>;

/** The same call goes on from where it was stopped, to the result it would have had. */
export async function trainAndAnswer(
  agent: AnswerAgent,
  runs: readonly RunSpec[],
  out: string,
): Promise<{ name: string; training: TrainingLog; answers: string[] }[]> {
  if (runs.length === 0) return [];
  const budget = await agent.budget?.(runs);
  if (budget) requireFit(budget);
  makeFolder(out);
  try {
    const trained = await trainEach(agent, runs, out, budget?.together ?? 1);
    const answers = await answerInBatches(agent, trained, out);
    return trained.map((run) => ({ name: run.name, training: run.training, answers: answers.get(run)! }));
  } finally {
    agent.dispose?.();
  }
}

/** What has no digest, because it holds code, gets a name that nothing else will ever have. */
const nameOf = (content: unknown): string => digestOf(content) ?? uniqueName();

async function identityOf(agent: AnswerAgent, task: string, work: object, seed = 0): Promise<RunIdentity> {
  const config = { settings: agent.settings, baseModel: agent.baseModel, ...work };
  return { task: `memory-qa ${agent.policy}, ${task}`, config, seed, ...(await provenance()) };
}

async function trainEach(
  agent: AnswerAgent,
  runs: readonly RunSpec[],
  out: string,
  together: number,
): Promise<TrainedRun[]> {
  const store = new RunStore(join(out, "runs"), trainedSchema);
  const distinct = [...new Set(runs.flatMap(({ examples }) => examples))];
  const digests = new Map(distinct.map((example) => [example, nameOf(example)]));
  const progress = progressBar("Training", sum(runs.map(({ updates }) => updates)));

  const trainOne = async (run: RunSpec): Promise<TrainedRun> => {
    const { name, seed, examples, updates, reward } = run;
    if (updates === 0) return { ...run, training: [], weights: "base" };
    const work = { examples: nameOf(examples.map((example) => digests.get(example))), updates, reward };
    const identity = await identityOf(agent, `training ${name}`, work, seed);
    const label = name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40);
    const folder = join(out, agent.saves.under, `${label}-seed${seed}-${nameOf(identity).slice(0, 8)}`);
    const checkpoint = { path: join(folder, "checkpoint.safetensors") };
    const checksum = (): string => sha256(...agent.saves.files.map((file) => readFile(join(folder, file))));

    let result = await store.load(identity);
    let shown = 0;
    // Weights that are missing, damaged or another run's are trained again.
    if (!result || result.weights !== attempt(checksum)) {
      const onUpdate = ({ update }: { update: number }): void => {
        progress.advance(update - shown, `${name}, seed ${seed}`);
        shown = update;
      };
      // That exact match leaves most groups with no variance is what its control is there to show.
      const options = { seed, updates, reward, checkpoint, onUpdate, quiet: reward === "exact-match" };
      const training = trainingLogSchema.parse(await agent.train(examples, options, folder));
      result = { training, weights: checksum() };
      await store.save(identity, result);
    }
    // Also for a stored run, which may have been killed just before this line.
    removeFile(checkpoint.path);
    progress.advance(updates - shown, "");
    return { ...run, ...result, folder };
  };

  const trained = new Map<RunSpec, TrainedRun>();
  try {
    await inParallel(runs, together, async (run) => void trained.set(run, await trainOne(run)));
  } finally {
    progress.finish();
  }
  return runs.map((run) => trained.get(run)!);
}

/** A batch's file holds every model's answers, and gains all that it lacks at once. So a kill changes no batch. */
async function answerInBatches(
  agent: AnswerAgent,
  runs: readonly TrainedRun[],
  out: string,
): Promise<Map<TrainedRun, string[]>> {
  const store = new RunStore(join(out, "runs"), z.record(z.string(), z.array(z.string())));
  const keyOf = ({ weights, seed }: TrainedRun): string => (agent.isGreedy ? weights : `${weights} ${seed}`);
  const byQueries = groupBy(runs, ({ queries }) => queries);
  const progress = progressBar("Answering", sum([...byQueries.keys()].map(({ length }) => length)));
  const answers = new Map<TrainedRun, string[]>();
  try {
    for (const [queries, asked] of byQueries) {
      const models = [...new Map(asked.map((run) => [keyOf(run), run])).values()];
      const batches = [];
      for (const batch of chunks(queries, agent.questionsPerBatch)) {
        const identity = await identityOf(agent, "answers", { queries: nameOf(batch) });
        const stored = (await store.load(identity)) ?? {};
        const missing = models.filter((model) => !stored[keyOf(model)]);
        if (missing.length === 0) progress.advance(batch.length);
        batches.push({ batch, identity, stored, missing });
      }
      const open = batches.filter(({ missing }) => missing.length > 0);
      for (const alike of groupBy(open, ({ missing }) => missing.map(keyOf).join()).values()) {
        const [{ missing }] = alike;
        const asking = alike.map(({ batch }) => batch);
        for await (const byModel of agent.answer(missing, asking)) {
          const { batch, identity, stored } = alike.shift()!;
          missing.forEach((model, index) => (stored[keyOf(model)] = byModel[index]));
          await store.save(identity, stored);
          progress.advance(batch.length);
        }
      }
      for (const run of asked) answers.set(run, joined(batches.map(({ stored }) => stored[keyOf(run)])));
    }
  } finally {
    progress.finish();
  }
  return answers;
}
