// Which training questions a policy meets, and in what order. That depends on the seed alone, not on the policy.
import { InputError } from "../io/errors.js";
import { Random } from "../runtime/random.js";
import type { UpdateRecord } from "../train/train.js";
import type { Example } from "./dataset.js";

/** A part of a curriculum is drawn anew for each seed, so that the intervals count its luck too. */
export function subsetOf(examples: readonly Example[], size: number, seed: number): Example[] {
  return new Random(seed).stream("subset").shuffled(examples).slice(0, size);
}

/** Whole epochs, each shuffled anew, of at least `updates` questions. Problem i is question i, round and round. */
export function questionOrder(examples: readonly Example[], updates: number, seed: number): Example[] {
  if (examples.length === 0) throw new InputError("There are no questions to train on.");
  const random = new Random(seed).stream("order");
  const order: Example[] = [];
  while (order.length < updates) order.push(...random.shuffled(examples));
  return order;
}

/** Names each update's question. A recipe that drops groups goes through several, and then it is the last. */
export function withQuestions(
  history: readonly UpdateRecord[],
  order: readonly Example[],
  groupSize: number,
): (UpdateRecord & { question: string })[] {
  return history.map((record) => ({
    ...record,
    question: order[(record.samples / groupSize - 1) % order.length].id,
  }));
}
