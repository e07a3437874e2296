// What a run with a language model will take, worked out before its weights are downloaded.
import { freeBytes } from "../../host/memory.js";
import { InputError } from "../../io/errors.js";
import { type DecoderConfig, weightShapes } from "../../lm/config.js";
import * as cost from "../../lm/cost.js";
import type { ModelOutline } from "../../lm/files/pretrained.js";
import { loraSettings, loraShapes } from "../../lm/lora.js";
import type { Precision } from "../../lm/precision.js";
import { ready, tf } from "../../runtime/backend.js";
import { kernelRunner } from "../../runtime/kernels/runner.js";
import { mean, sum } from "../../stats/describe.js";
import { invocationOf, preambleOf, promptOf } from "../lm/formats.js";
import { type Example, queriesOf } from "../dataset.js";
import type { AgentSettings } from "../lm/presets.js";
import type { Query } from "../retrieval.js";

export interface Workload {
  seeds: number;
  /** The runs that are tested, the base arm's included, and the updates of all: both as means over the seeds. */
  arms: number;
  updates: number;
  questions: Record<"training" | "test", number>;
  /** In tokens. `preamble` is what all prompts share, and `invocation` what an activated adapter reads of them. */
  prompt: Record<"mean" | "longest" | "preamble" | "invocation", number>;
}

export interface Budget extends Workload {
  device: "cpu" | "gpu";
  precision: Precision;
  /** How many runs train at once, and share the model's passes. */
  together: number;
  bytes: number;
  freeBytes: number | null;
  seconds: number;
}

const mostTogether = 16;
const promptCacheBytes = 4e9;
/** Node, TensorFlow, the tokenizer and the questions. */
const overheadBytes = 0.8e9;

/** How many tokens of training prompts are kept as the base model read them: fewer where memory is short. */
export function cachedTokens(config: DecoderConfig): number {
  const bytes = Math.min(promptCacheBytes, (freeBytes({ backend: tf.getBackend(), gpu: false }) ?? 0) / 2);
  return Math.floor(bytes / cost.cacheBytesPerToken(config));
}

export async function budgetOf(
  runs: readonly { seed: number; examples: readonly Example[]; updates: number; queries: readonly Query[] }[],
  { config, tokenizer, name, publishedBytes }: ModelOutline,
  settings: AgentSettings & { precision: Precision },
): Promise<Budget> {
  const backend = await ready();
  const seeds = new Set(runs.map(({ seed }) => seed)).size;
  const training = new Set(runs.flatMap(({ examples }) => queriesOf(examples)));
  const test = new Set(runs.flatMap(({ queries }) => queries));
  const lengths = [...training, ...test].map((query) => promptOf(tokenizer, settings, query).length);
  const longest = lengths.reduce((a, b) => Math.max(a, b));
  if (longest + settings.maxTokens > config.contextLength) {
    const needed = `a prompt and its response can reach ${longest + settings.maxTokens}`;
    throw new InputError(`${name} reads at most ${config.contextLength} tokens, and ${needed}.`);
  }
  const workload: Workload = {
    seeds,
    arms: runs.filter(({ queries }) => queries.length > 0).length / seeds,
    updates: sum(runs.map(({ updates }) => updates)) / seeds,
    questions: { training: training.size, test: test.size },
    prompt: {
      mean: Math.round(mean(lengths)),
      longest,
      preamble: preambleOf(tokenizer, settings).length,
      invocation: invocationOf(tokenizer, settings).length,
    },
  };
  const { precision } = settings;
  const free = freeBytes(backend);
  const weights = cost.frozenBytes(config, precision, publishedBytes);
  const bytesWith = (together: number): number =>
    peakBytes(config, settings, workload, { weights, together });
  // Only with the kernels is a run's result the same whatever runs beside it.
  const canShare =
    settings.lora.activated && kernelRunner() && (publishedBytes === 2 || precision === "bfloat16");
  let together = canShare
    ? Math.max(1, Math.min(mostTogether, runs.filter(({ updates }) => updates > 0).length))
    : 1;
  while (together > 1 && bytesWith(together) > 0.8 * (free ?? 0)) together--;
  return {
    ...workload,
    device: backend.gpu ? "gpu" : "cpu",
    precision,
    together,
    bytes: bytesWith(together),
    freeBytes: free ?? null,
    seconds: totalSeconds(config, settings, workload, cost.frozenRates(precision, publishedBytes), together),
  };
}

/** For the longest prompt, with every response at its limit. */
export function peakBytes(
  config: DecoderConfig,
  settings: AgentSettings,
  workload: Workload,
  { weights = cost.bytesOf(weightShapes(config)), together = 1 } = {},
): number {
  const { lora, maxTokens, groupSize, microbatchSize, recompute, questionsPerBatch } = settings;
  const { seeds, arms, questions, prompt } = workload;
  const adapter = cost.bytesOf(loraShapes(config, loraSettings({ rank: lora.rank })));
  const adapted = lora.activated ? prompt.invocation : prompt.longest;
  const scored = Math.min(groupSize, microbatchSize) * maxTokens;
  const backward = { tokens: adapted + scored, visible: prompt.longest + scored, scored };
  const reading = {
    tokens: prompt.longest,
    visible: prompt.longest + groupSize * maxTokens,
    scored: groupSize,
  };
  const cached = lora.activated ? Math.min(cachedTokens(config), questions.training * prompt.mean) : 0;
  // An optimiser step holds about 20 copies of the adapter, and a run that waits for it holds 5.
  const training =
    Math.max(
      together * cost.backwardBytes(config, backward, recompute),
      cost.inferenceBytes(config, reading, together),
    ) +
    cached * cost.cacheBytesPerToken(config) +
    (15 + 5 * together) * adapter;
  const testing =
    cost.inferenceBytes(config, reading, 2 * questionsPerBatch) + 2 * seeds * (arms - 1) * adapter;
  return overheadBytes + weights + Math.max(training, testing);
}

/** For prompts of the mean length, with responses of at most 200 tokens. */
function totalSeconds(
  config: DecoderConfig,
  settings: AgentSettings,
  workload: Workload,
  rates: cost.Rates,
  together: number,
): number {
  const { lora, groupSize, microbatchSize, recompute, questionsPerBatch } = settings;
  const { seeds, arms, updates, questions, prompt } = workload;
  const response = Math.min(200, settings.maxTokens);
  const pass = (tokens: number, scored: number): number =>
    cost.passSeconds(config, { tokens, visible: prompt.mean + response, scored }, rates);
  const decoding = (rows: number): number => response * pass(rows, rows);
  const reading = pass(prompt.mean - (lora.activated ? prompt.preamble : 0), 0);

  const scored = Math.min(groupSize, microbatchSize) * response;
  const forward = pass(
    together * ((lora.activated ? prompt.invocation : prompt.mean) + scored),
    together * scored,
  );
  const backward = Math.ceil(groupSize / microbatchSize) * forward * (recompute ? 3 : 2);
  const isCached = lora.activated && questions.training * prompt.mean <= cachedTokens(config);
  const readings = isCached ? questions.training : seeds * updates;
  const training =
    (seeds * updates * (decoding(together * groupSize) + backward)) / together + readings * reading;

  const answerers = seeds * arms;
  const perQuestion = lora.activated
    ? reading + decoding(questionsPerBatch * answerers) / questionsPerBatch
    : answerers * (reading + decoding(questionsPerBatch) / questionsPerBatch);
  return training + questions.test * perQuestion;
}

export function describeBudget(budget: Budget): string {
  const { seeds, arms, updates, questions, prompt, device, precision, together, bytes, freeBytes, seconds } =
    budget;
  const time = seconds < 5400 ? `${Math.ceil(seconds / 60)} minutes` : `${Math.round(seconds / 3600)} hours`;
  const free = freeBytes === null ? "an unknown amount" : gigabytes(freeBytes);
  return [
    `Work     ${Math.round(seeds * updates)} updates, and ${questions.test} test questions for ${Math.round(seeds * arms)} runs of ${seeds} seed(s)`,
    `Prompts  ${prompt.mean} tokens on average, and ${prompt.longest} at most`,
    `Memory   up to ${gigabytes(bytes)} on the ${device.toUpperCase()}, where ${free} is free${bytes > (freeBytes ?? Infinity) ? ": it will not fit" : ""}`,
    `Time     roughly ${time} from the start, at this machine's measured speed in ${precision}${together > 1 ? `, with ${together} runs at once` : ""}`,
  ].join("\n");
}

export function requireFit({ bytes, freeBytes, device }: Budget): void {
  if (freeBytes === null || bytes <= freeBytes) return;
  throw new InputError(
    `This run needs up to ${gigabytes(bytes)}, and the ${device.toUpperCase()} has ${gigabytes(freeBytes)} free. ` +
      "Choose a smaller --model, or fewer --memories or --max-tokens.",
  );
}

function gigabytes(bytes: number): string {
  return `${(bytes / 1e9).toFixed(1)} GB`;
}
