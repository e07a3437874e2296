import { join } from "../../host/paths.js";
import { digestOf } from "../../io/run-identity.js";
import { SafetensorsFile, writeSafetensors } from "../../io/safetensors.js";
import { assignStored, toStored } from "../../policies/weights.js";
import { tf } from "../../runtime/backend.js";
import { answerAll } from "../reader/environment.js";
import type { Reader } from "../reader/policy.js";
import { type ReaderTraining, readerTraining, trainReader } from "../reader/training.js";
import { readWarmStart, warmReader } from "../reader/warm-start.js";
import type { AnswerAgent } from "./answer-agent.js";

const file = "reader.safetensors";
const weightsOf = ({ variables }: Reader): Map<string, tf.Variable> =>
  new Map(variables.map((variable, index) => [String(index), variable]));

/** The reader, from its warm start. */
export function readerAgent(settings: ReaderTraining = readerTraining): AnswerAgent {
  return {
    policy: "reader",
    settings,
    baseModel: digestOf(readWarmStart())!,
    isGreedy: true,
    questionsPerBatch: 256,
    saves: { under: "readers", files: [file] },
    async train(examples, options, folder) {
      const reader = warmReader();
      try {
        const reward = options.reward ?? settings.reward;
        const history = await trainReader(reader, examples, { ...settings, ...options, reward });
        await writeSafetensors(join(folder, file), toStored(weightsOf(reader)));
        return history;
      } finally {
        tf.dispose([...reader.variables]);
      }
    },
    async *answer(models, batches) {
      const readers = models.map(() => warmReader());
      try {
        for (const [index, { folder }] of models.entries())
          if (folder) assignStored(weightsOf(readers[index]), new SafetensorsFile(join(folder, file)));
        for (const queries of batches) {
          const answers: string[][] = [];
          for (const reader of readers) answers.push(await answerAll(reader, queries));
          yield answers;
        }
      } finally {
        tf.dispose(readers.flatMap(({ variables }) => variables));
      }
    },
  };
}
