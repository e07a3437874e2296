// Dense retrieval: memories are ranked by the cosine between their embedding and the question's.
import { downloadProgress } from "../display/downloads.js";
import { join } from "../host/paths.js";
import { InputError } from "../io/errors.js";
import { sha256 } from "../io/hash.js";
import { SafetensorsFile, writeSafetensors } from "../io/safetensors.js";
import { SentenceEncoder } from "../lm/encoder.js";
import { stateFolder } from "../runtime/state.js";
import type { Memory } from "./memory.js";
import { bestMemories, indexedText, type Query } from "./retrieval.js";

export const denseModel = "sentence-transformers/all-MiniLM-L6-v2";
const cacheVersion = 1;

export class DenseRetriever {
  private constructor(
    private readonly encoder: SentenceEncoder,
    private readonly cacheFolder: string,
  ) {}

  static async load(
    model = denseModel,
    cacheFolder = join(stateFolder(), "embeddings"),
  ): Promise<DenseRetriever> {
    return new DenseRetriever(await SentenceEncoder.load(model, downloadProgress), cacheFolder);
  }

  /** The `count` best entries for each question. */
  async retrieve(bank: readonly Memory[], questions: readonly string[], count: number): Promise<Query[]> {
    const { width } = this.encoder;
    const memories = await this.embeddingsOf(bank.map(indexedText));
    const asked = await this.embeddingsOf(questions);
    return questions.map((question, row) => {
      const cosines = bank.map((_, entry) => {
        let product = 0;
        for (let i = 0; i < width; i++) product += asked[row * width + i] * memories[entry * width + i];
        return product;
      });
      return { question, termWeights: new Map(), memories: bestMemories(bank, cosines, count) };
    });
  }

  dispose(): void {
    this.encoder.dispose();
  }

  /** One file a list of texts, named by a hash of them and of the model. A damaged one is made again. */
  private async embeddingsOf(texts: readonly string[]): Promise<Float32Array> {
    const identity = JSON.stringify([cacheVersion, this.encoder.identity, texts]);
    const path = join(this.cacheFolder, `${sha256(identity)}.safetensors`);
    const shape = [texts.length, this.encoder.width];
    try {
      return new SafetensorsFile(path).read("embeddings", shape).values;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    const values = await this.encoder.embed(texts);
    await writeSafetensors(path, { embeddings: { shape, values } });
    return values;
  }
}
