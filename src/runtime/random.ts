import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";
import { hasher } from "../host/hashes.js";
import { isThenable } from "../io/returned.js";

/** A seeded source of random draws. The same seed gives the same draws on every machine and backend. */
export class Random {
  private readonly seed: string;
  private generator: RandomGenerator;

  constructor(seed: number | string) {
    this.seed = String(seed);
    // Hashing makes neighbouring seeds, such as 1 and 2, give unrelated streams.
    const { buffer, byteOffset } = hasher("sha256").update(this.seed).digest();
    const digest = new DataView(buffer, byteOffset);
    this.generator = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => digest.getInt32(offset, true)));
  }

  /** An independent stream that depends on the seed and the labels alone, not on what has been drawn. */
  stream(...labels: (number | string)[]): Random {
    return new Random(JSON.stringify([this.seed, ...labels]));
  }

  /** @internal Lets `work` draw from this stream until it returns. What it draws after awaiting comes from `later`. */
  lend<Result>(work: (random: Random) => Result, later: () => Random): Result {
    const loan = Object.create(this) as Random;
    const result = work(loan);
    if (isThenable(result)) loan.generator = later().generator;
    return result;
  }

  /** A number in [low, high). */
  uniform(low = 0, high = 1): number {
    return low + (high - low) * uniformFloat64(this.generator);
  }

  /** A whole number from `low` up to and including `high`. */
  integer(low: number, high: number): number {
    return Math.floor(this.uniform(low, high + 1));
  }

  /** True with the given probability. */
  chance(probability: number): boolean {
    return this.uniform() < probability;
  }

  /** A normal draw, by the Box-Muller transform. */
  normal(mean = 0, deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(1 - this.uniform()));
    return mean + deviation * radius * Math.cos(2 * Math.PI * this.uniform());
  }

  /** An index, drawn in proportion to its weight. A weight of zero is never drawn. */
  categorical(weights: ArrayLike<number>): number {
    let total = 0;
    for (let index = 0; index < weights.length; index++) total += weights[index];
    if (!(total > 0 && total < Infinity))
      throw new RangeError(`Cannot sample from weights that sum to ${total}.`);
    const threshold = this.uniform(0, total);
    let index = 0;
    for (let sum = weights[0]; sum <= threshold; sum += weights[index]) index++;
    return index;
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw new RangeError("Cannot pick from an empty list.");
    return items[this.integer(0, items.length - 1)];
  }

  /** A shuffled copy. */
  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = this.integer(0, last);
      [result[last], result[other]] = [result[other], result[last]];
    }
    return result;
  }
}
