// The course's tiny transformer: the one decoder, small enough to train whole, on a vocabulary of a few words.
import { z } from "zod";
import { InputError } from "../io/errors.js";
import { formats } from "../io/formats.js";
import { SafetensorsFile, writeSafetensors } from "../io/safetensors.js";
import { validate } from "../io/validate.js";
import { assignStored, toStored } from "../policies/weights.js";
import { tf } from "../runtime/backend.js";
import { Random } from "../runtime/random.js";
import { type DecoderConfig, rotaryFrequencies, weightShapes } from "./config.js";
import { Decoder } from "./decoder.js";
import { LanguageModel, type Tokenizer } from "./model.js";

const endWord = "<end>";

/** One token a word. Words are set apart by white space, and the first id is "<end>", which stops a response. */
export class WordTokenizer implements Tokenizer {
  readonly words: readonly string[];
  readonly stopTokens = [0];
  private readonly ids: Map<string, number>;

  constructor(words: readonly string[]) {
    const unfit = words.find((word) => !/^\S+$/.test(word));
    if (unfit !== undefined) throw new InputError(`A word cannot be empty or hold white space: "${unfit}".`);
    this.words = [...new Set([endWord, ...words])];
    this.ids = new Map(this.words.map((word, id) => [word, id]));
  }

  encode(text: string): number[] {
    return (text.match(/\S+/g) ?? []).map((word) => {
      const id = this.ids.get(word);
      if (id === undefined)
        throw new InputError(`"${word}" is not in the vocabulary: ${this.words.join(" ")}`);
      return id;
    });
  }

  decode(ids: readonly number[]): string {
    return ids.map((id) => this.words[id]).join(" ");
  }
}

const optionsSchema = z
  .strictObject({
    words: z.array(z.string()).readonly(),
    layers: z.int().min(1).max(64).default(2),
    width: z.int().min(2).max(2048).default(64),
    heads: z.int().min(1).default(4),
    seed: z.int(),
  })
  .refine(({ width, heads }) => width % (2 * heads) === 0, "width must be a multiple of twice the heads");

export type TinyOptions = z.input<typeof optionsSchema>;
export type TinyTransformer = LanguageModel<WordTokenizer>;

/** A transformer with random weights, all of which are trained. */
export function tinyTransformer(options: TinyOptions): TinyTransformer {
  const { words, layers, width, heads, seed } = validate(optionsSchema, options, "tinyTransformer");
  const tokenizer = new WordTokenizer(words);
  const config: DecoderConfig = {
    vocabulary: tokenizer.words.length,
    width,
    layers,
    heads,
    keyValueHeads: heads,
    headSize: width / heads,
    mlpWidth: 2 * width,
    contextLength: 1024,
    normEpsilon: 1e-6,
    frequencies: rotaryFrequencies(width / heads, 1000),
    tied: false,
    biased: [],
  };
  const random = new Random(seed).stream("weights");
  const weights = [...weightShapes(config)].map(([name, shape]) => [name, initial(shape, random)] as const);
  return new LanguageModel("tiny", new Decoder(config, new Map(weights)), tokenizer);
}

/** Gains start at 1. Matrices start small, so that the first distribution is nearly even. */
function initial(shape: number[], random: Random): tf.Variable {
  const values = new Float32Array(shape.reduce((a, b) => a * b)).map(() =>
    shape.length === 1 ? 1 : random.normal(0, 0.5 / Math.sqrt(shape[1])),
  );
  return tf.tidy(() => tf.variable(tf.tensor(values, shape)));
}

/** Another model with the same weights, which can be trained apart. */
export function copyTiny({ decoder, tokenizer }: TinyTransformer): TinyTransformer {
  const weights = [...decoder.weights].map(([name, weight]) => [name, tf.variable(weight)] as const);
  return new LanguageModel("tiny", new Decoder(decoder.config, new Map(weights)), tokenizer);
}

const formatVersion = String(formats.tiny);

/** One safetensors file, with the sizes and the vocabulary as its metadata. */
export async function saveTiny({ decoder, tokenizer }: TinyTransformer, path: string): Promise<void> {
  const { layers, width, heads } = decoder.config;
  const sizes = { layers: String(layers), width: String(width), heads: String(heads) };
  const metadata = { tiny: formatVersion, words: tokenizer.words.join(" "), ...sizes };
  await writeSafetensors(path, toStored(decoder.weights), metadata);
}

export function loadTiny(path: string): TinyTransformer {
  const file = new SafetensorsFile(path);
  const { tiny, words = "", layers, width, heads } = file.metadata;
  if (tiny !== formatVersion)
    throw new InputError(`${path} is not a tiny transformer of format ${formatVersion}.`);
  const sizes = { layers: Number(layers), width: Number(width), heads: Number(heads) };
  const model = tinyTransformer(
    validate(optionsSchema, { words: words.split(" "), ...sizes, seed: 0 }, path),
  );
  try {
    assignStored(model.decoder.weights, file);
  } catch (error) {
    model.dispose();
    throw error;
  }
  return model;
}
