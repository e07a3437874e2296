// Trains and questions the reader for every run of the plan. Gold test answers are not read here.
import { z } from "zod";
import { sweep } from "../../ablation/sweep.js";
import { sha256 } from "../../io/hash.js";
import { tf } from "../../runtime/backend.js";
import type { Dataset } from "../dataset.js";
import { answerAll } from "../reader/environment.js";
import { readerTraining, trainReader } from "../reader/training.js";
import { readWarmStart, warmReader } from "../reader/warm-start.js";
import {
  type ArmName,
  curriculum,
  plan,
  type RunName,
  runNames,
  type RunPlan,
  trainingQuestions,
} from "./plan.js";

export const runSchema = z.object({
  /** One entry an update. */
  training: z.array(z.object({ question: z.string(), reward: z.number(), noVariance: z.number() })),
  /** One answer for each test question, in the dataset's order. */
  predictions: z.object({ locomo: z.array(z.string()), longmemeval: z.array(z.string()) }),
});

export type Run = z.output<typeof runSchema>;
/** Runs of the plan, each once a seed. The four arms are always there, and the controls only for the reader. */
export type Runs<Each = Run> = Record<ArmName, Each[]> & Partial<Record<RunName, Each[]>>;

export function entriesOf<Each>(runs: Runs<Each>): [RunName, Each[]][] {
  return runNames.flatMap((name): [RunName, Each[]][] => (runs[name] ? [[name, runs[name]]] : []));
}

export async function runReader(dataset: Dataset, run: RunPlan, seed: number): Promise<Run> {
  const reader = warmReader();
  try {
    const examples = trainingQuestions(dataset, run, seed);
    const updates = readerTraining.epochs * (run.equalUpdates ? curriculum(dataset, "B") : examples).length;
    const reward = run.reward ?? readerTraining.reward;
    const history = updates === 0 ? [] : await trainReader(reader, examples, { seed, updates, reward });
    const answer = (benchmark: keyof Run["predictions"]): Promise<string[]> =>
      answerAll(
        reader,
        dataset[benchmark].test.map((example) => example.query),
      );
    return {
      training: history.map(({ question, reward, noVariance }) => ({ question, reward, noVariance })),
      predictions: { locomo: await answer("locomo"), longmemeval: await answer("longmemeval") },
    };
  } finally {
    tf.dispose([...reader.variables]);
  }
}

/** Finished runs are kept in `directory`, and are used again only if nothing that they depend on has changed. */
export async function runPlan(dataset: Dataset, seeds: readonly number[], directory: string): Promise<Runs> {
  const shared = {
    data: [dataset.locomo.fingerprint, dataset.longmemeval.fingerprint],
    preparation: dataset.preparation,
    training: readerTraining,
    warmStart: sha256(JSON.stringify(readWarmStart())),
  };
  const arms = Object.fromEntries(
    Object.entries<RunPlan>(plan).map(([name, run]) => [name, { ...shared, run }]),
  );
  const results = await sweep({
    task: "memory-qa reader",
    arms,
    seeds,
    run: ({ run }, seed) => runReader(dataset, run, seed),
    store: { directory, schema: runSchema },
  });
  return results as Runs;
}
