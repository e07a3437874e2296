// The two policies, behind the one thing that a comparison of curricula asks of them.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { downloadProgress } from "../../display/downloads.js";
import { saveAdapter } from "../../lm/files/peft.js";
import { outlineModel } from "../../lm/files/pretrained.js";
import { tf } from "../../runtime/backend.js";
import type { Example } from "../dataset.js";
import { budgetFor, loadAgent, requireFit, type Work } from "../experiment/budget.js";
import type { LmPreset } from "../lm/presets.js";
import { answerAll } from "../reader/environment.js";
import { readerTraining, trainReader } from "../reader/training.js";
import { warmReader } from "../reader/warm-start.js";
import type { Query } from "../retrieval.js";

export interface Lesson {
  examples: readonly Example[];
  updates: number;
  seed: number;
  /** For whatever the run leaves behind. */
  folder: string;
}

export interface Answerer {
  /** All that its answers depend on, besides the lesson. */
  settings: Record<string, unknown>;
  /** Starts afresh, trains if the lesson has any updates, and answers. */
  trainAndAnswer(lesson: Lesson, queries: readonly Query[]): Promise<string[]>;
  dispose?(): void;
}

export const readerAnswerer: Answerer = {
  settings: { ...readerTraining },
  async trainAndAnswer({ examples, updates, seed }, queries) {
    const reader = warmReader();
    try {
      if (updates > 0) await trainReader(reader, examples, { updates, seed });
      return await answerAll(reader, queries);
    } finally {
      tf.dispose([...reader.variables]);
    }
  },
};

export async function modelAnswerer(preset: LmPreset, work: Work): Promise<Answerer> {
  const outline = await outlineModel(preset.model, downloadProgress);
  requireFit(await budgetFor(work, outline, preset, 1));
  const agent = await loadAgent(outline, preset);
  const isGreedy = preset.testing.temperature === 0;
  const untrained = new WeakMap<readonly Query[], string[]>();
  return {
    settings: { ...preset, model: outline.name, revision: outline.revision },
    async trainAndAnswer({ examples, updates, seed, folder }, queries) {
      // With no training and no draws, every seed gives the same answers.
      const isFixed = updates === 0 && isGreedy;
      if (isFixed && untrained.has(queries)) return untrained.get(queries)!;
      // A new adapter changes nothing, so it answers as the base model does.
      const adapter = agent.newAdapter(seed);
      const checkpoint = { path: join(folder, "checkpoint.safetensors") };
      try {
        if (updates > 0) {
          await agent.train(adapter, examples, { updates, seed, checkpoint });
          await saveAdapter(agent.model, adapter, folder);
        }
        const answers = await agent.answer(queries, adapter, seed);
        if (isFixed) untrained.set(queries, answers);
        await rm(checkpoint.path, { force: true });
        return answers;
      } finally {
        adapter.dispose();
      }
    },
    dispose: () => agent.model.dispose(),
  };
}
