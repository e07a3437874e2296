import { z } from "zod";
import { memoryLimit } from "../../host/memory.js";
import { InputError } from "../../io/errors.js";
import { validateOptions } from "../../io/validate.js";
import { sum } from "../../stats/describe.js";
import { type DecoderConfig, weightShapes } from "../config.js";
import { type ChatTokenizer, LanguageModel } from "../model.js";
import { type PrecisionChoice, precisionChoiceSchema, resolvePrecision } from "../precision.js";
import { readDecoderConfig, readPublishedBytes } from "./config-json.js";
import { type DownloadWatcher, modelFiles, requireFile } from "./hub.js";
import { loadChatTokenizer } from "./tokenizer.js";
import { loadDecoder, shardsOf } from "./weights.js";

/** All of a model but its weights, which is enough to tell whether they will fit. */
export interface ModelOutline {
  name: string;
  revision: string;
  config: DecoderConfig;
  /** Of one weight in its files. */
  publishedBytes: number;
  tokenizer: ChatTokenizer;
  /** Fetches the weights into the cache, without loading them. */
  download(): Promise<unknown>;
  load(precision?: PrecisionChoice): Promise<LanguageModel<ChatTokenizer>>;
}

/** `name` is a folder, or a model's name on Hugging Face's hub. */
export async function outlineModel(name: string, onDownload?: DownloadWatcher): Promise<ModelOutline> {
  const files = await modelFiles(name, onDownload);
  const path = await requireFile(files, "config.json");
  const [config, publishedBytes] = [readDecoderConfig(path), readPublishedBytes(path)];
  const tokenizer = await loadChatTokenizer(files);
  const load = async (precision: PrecisionChoice = "float32"): Promise<LanguageModel<ChatTokenizer>> => {
    requireRoom(name, config);
    return new LanguageModel(
      name,
      await loadDecoder(files, config, await resolvePrecision(precision)),
      tokenizer,
    );
  };
  return {
    name,
    revision: files.revision,
    config,
    publishedBytes,
    tokenizer,
    download: () => shardsOf(files),
    load,
  };
}

/** The file, the weights as they are multiplied, and room to train. */
const bytesPerWeight = 10;

/** Before the download, which would be in vain. */
function requireRoom(name: string, config: DecoderConfig): void {
  const weights = sum([...weightShapes(config).values()].map((shape) => shape.reduce((a, b) => a * b)));
  const [needed, limit] = [bytesPerWeight * weights, memoryLimit()].map((bytes) => bytes / 1e9);
  if (needed > limit)
    throw new InputError(
      `${name} needs about ${needed.toFixed(1)} GB, and this browser can give ${limit.toFixed(1)}: install the course, and run \`npm start\`.`,
    );
}

export interface LoadOptions {
  /** Of the products with its matrices. The default, float32, agrees with `transformers`. The others are faster. */
  precision?: PrecisionChoice;
  onDownload?: DownloadWatcher;
}

const optionsSchema = z.object({ precision: precisionChoiceSchema.optional() });

/** A Llama, Qwen2 or Qwen3 model, with its weights frozen. Train it through an `Adapter`. */
export async function loadModel(
  name: string,
  options: LoadOptions | DownloadWatcher = {},
): Promise<LanguageModel<ChatTokenizer>> {
  const given = typeof options === "function" ? { onDownload: options } : options;
  const { precision } = validateOptions(optionsSchema, given, "loadModel", ["onDownload"]);
  return (await outlineModel(name, given.onDownload)).load(precision);
}
