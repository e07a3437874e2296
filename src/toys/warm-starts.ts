// The tiny transformer's stored starting points, which stand in for a pretrained model.
import type { Environment } from "../envs/environment.js";
import { packageRoot } from "../host/package.js";
import { join } from "../host/paths.js";
import { carelessClerk, helpDesk, helpDeskTokenizer } from "./help-desk.js";
import { lazyResearcher, searchTask, searchTokenizer } from "./search.js";
import { sumProblem, sumsTokenizer } from "./sums.js";
import { InputError } from "../io/errors.js";
import { LanguagePolicy, type Tokens } from "../lm/policy.js";
import { loadTiny, tinyTransformer, type TinyTransformer, type WordTokenizer } from "../lm/tiny.js";
import { scriptedPolicy } from "../policies/scripted.js";
import type { Trajectory } from "../rl/trajectory.js";
import { ready } from "../runtime/backend.js";
import { range } from "../runtime/collections.js";
import { Random } from "../runtime/random.js";
import { sum } from "../stats/describe.js";
import { rollOut } from "../train/rollout.js";
import { demonstration, imitate } from "../methods/imitation.js";

interface WarmStart {
  tokenizer: WordTokenizer;
  width: number;
  /** Of imitation. */
  steps: number;
  demonstrate(this: void, count: number): Trajectory<Tokens>[] | Promise<Trajectory<Tokens>[]>;
}

const onSums = { tokenizer: sumsTokenizer, width: 64, demonstrate: fallibleSums };
const warmStarts = {
  /** Writes well-formed responses, and guesses the numbers. */
  "sums-format": { ...onSums, steps: 100 },
  /** Can add, and is as careless as its demonstrations. */
  sums: { ...onSums, steps: 3000 },
  search: playedBy(lazyResearcher, searchTokenizer, searchTask()),
  "help-desk": playedBy(carelessClerk, helpDeskTokenizer, helpDesk()),
} satisfies Record<string, WarmStart>;
const batchSize = 32;

export type WarmStartName = keyof typeof warmStarts;
export const warmStartNames = Object.keys(warmStarts) as WarmStartName[];

export function tinyWarmStartPath(name: WarmStartName): string {
  if (!warmStartNames.includes(name))
    throw new InputError(`There is no warm start "${name}". There are ${warmStartNames.join(", ")}.`);
  return join(packageRoot, "data", "tiny", `${name}.safetensors`);
}

/** A fresh copy, to train as you like. */
export function warmTransformer(name: WarmStartName): TinyTransformer {
  return loadTiny(tinyWarmStartPath(name));
}

export async function buildTinyWarmStart(name: WarmStartName): Promise<TinyTransformer> {
  await ready();
  const { tokenizer, width, steps, demonstrate } = warmStarts[name];
  const demonstrations = await demonstrate(steps * batchSize);
  const model = tinyTransformer({ words: tokenizer.words, width, seed: 0 });
  const optimizer = { learningRate: 0.005, warmup: 0.05, schedule: "cosine", weightDecay: 0.01 } as const;
  await imitate({
    policy: new LanguagePolicy(model),
    demonstrations,
    epochs: 1,
    batchSize,
    optimizer,
    seed: 0,
  });
  return model;
}

/** Demonstrations by a rule that picks the next word. */
function playedBy(
  nextWord: (words: readonly string[], random: Random) => string,
  tokenizer: WordTokenizer,
  environment: Environment<Tokens>,
): WarmStart {
  const policy = scriptedPolicy<Tokens>(
    (ids, random) => tokenizer.encode(nextWord(tokenizer.decode(ids).split(" "), random))[0],
  );
  const demonstrate = (count: number): Promise<Trajectory<Tokens>[]> =>
    rollOut({ policy, environment, problems: range(count), random: new Random("warm start") });
  return { tokenizer, width: 32, steps: 500, demonstrate };
}

function fallibleSums(count: number): Trajectory<Tokens>[] {
  const random = new Random("sums warm start");
  return range(count).map(() => fallibleDemonstration(random));
}

/**
 * Built to leave RL something to find. One writer in four shows the working, and is right. The others answer at
 * once, and each addition has a 30% chance of throwing their answer off by one or two.
 */
function fallibleDemonstration(random: Random): Trajectory<Tokens> {
  const { prompt, digits, worked } = sumProblem(random);
  const slips = digits.slice(1).some(() => random.chance(0.3));
  const hasty = `answer ${Math.abs(sum(digits) + (slips ? random.pick([-2, -1, 1, 2]) : 0))}`;
  const response = `${random.chance(0.25) ? worked : hasty} <end>`;
  return demonstration(sumsTokenizer.encode(prompt), sumsTokenizer.encode(response));
}
