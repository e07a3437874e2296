// What an environment returns, checked before anything is learned from it.
import cloneDeepWith from "lodash/cloneDeepWith.js";
import isEqual from "lodash/isEqual.js";
import { types } from "../host/values.js";
import { InputError } from "../io/errors.js";
import { isThenable, requireNumber, requireSync, unexpected } from "../io/returned.js";
import { isPlainObject } from "../io/run-identity.js";
import { tf } from "../runtime/backend.js";
import type { Episode, Transition } from "./environment.js";

export function requireEpisode<Observation>(episode: Episode<Observation>): Episode<Observation> {
  requireSync(episode?.firstObservation, "The firstObservation");
  if (typeof episode?.step === "function") return episode;
  throw unexpected(episode, "What reset returned", "an object with a firstObservation and a step function");
}

export function requireTransition(next: Transition<unknown>, problem: string): void {
  if (typeof next !== "object" || next === null || Array.isArray(next))
    throw unexpected(next, `What step returned in problem ${problem}`, "{ observation, reward, terminated }");
  if (next.terminated === undefined && "done" in next)
    throw new InputError(`In problem ${problem}, step returned "done". It is called "terminated" here.`);
  for (const field of ["observation", "terminated", "truncated", "settled", "inserted"] as const)
    if (typeof next[field] === "object") requireSync(next[field], `The ${field} that step returned`);
  if (next.inserted && !isTokens(next.inserted))
    throw unexpected(next.inserted, `In problem ${problem}, inserted`, "a list of token ids");
}

/** A reward as its named parts. One number is the part "task". The reward, or any part, may be a Promise. */
export async function rewardParts(given: unknown, problem: string): Promise<[string, number][]> {
  const parts = namedParts(await given);
  const values = await Promise.all(parts.map(([, value]) => value));
  return parts.map(([name], index) => [name, requireReward(values[index], name, problem)]);
}

/** The same, if there is nothing to wait for. */
export function rewardsAtHand(given: unknown, problem: string): [string, number][] | undefined {
  if (isThenable(given)) return undefined;
  const parts = namedParts(given);
  if (parts.some(([, value]) => isThenable(value))) return undefined;
  return parts.map(([name, value]) => [name, requireReward(value, name, problem)]);
}

function namedParts(reward: unknown): [string, unknown][] {
  if (typeof reward !== "object" || reward === null) return [["task", reward]];
  if (types.isMap(reward)) return [...reward].map(([name, value]) => [String(name), value]);
  return Object.entries(Object.keys(reward).length > 0 || isPlainObject(reward) ? reward : { task: reward });
}

export function requireReward(value: unknown, name: string, problem: string): number {
  if (typeof value === "number" && !Number.isFinite(value))
    throw new InputError(`Problem ${problem} gave a ${name} reward of ${value}.`);
  return requireNumber(value, `The ${name} reward of problem ${problem}`);
}

/**
 * A language model reads its observation and nothing else, so a reply that is left out of it is never seen.
 * Other policies may observe a state in place of the tokens, unless their observation grows as a context does.
 */
export function requireInserted(
  before: unknown,
  next: Transition<unknown>,
  readsTokens: boolean,
  problem: string,
): void {
  const { observation: after, inserted } = next;
  if (!inserted?.length || next.terminated || !isTokens(before) || !isTokens(after)) return;
  const grew = after.length > before.length && before.every((id, at) => after[at] === id);
  if (!grew && !readsTokens) return;
  // The action comes first in what was added, and a context that was cut to a window may hold only the reply's end.
  const added = grew ? after.slice(before.length + 1) : after;
  if (`,${added.join()},`.includes(`,${(grew ? inserted : inserted.slice(-after.length)).join()},`)) return;
  throw new InputError(
    `In problem ${problem}, the inserted tokens are missing from the observation, so the policy would never read ` +
      "them. It must hold the context so far, the action, and then those tokens.",
  );
}

function isTokens(value: unknown): value is readonly number[] {
  return (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as unknown[]).every(Number.isInteger);
}

const keepTensor = (part: unknown): unknown => (part instanceof tf.Tensor ? part : undefined);
const changedInPlace = new WeakSet<object>();

/**
 * Returns a way to get the observation as it is now, even after the environment has changed it in place. One that
 * has never changed comes back as itself, since a policy may know its observations by their identity.
 */
export function snapshot<Observation>(observation: Observation): () => Observation {
  if (typeof observation !== "object" || observation === null) return () => observation;
  // A flat list is the usual kind, and is copied at every step, so it takes a quicker way.
  const list: unknown[] | false =
    Array.isArray(observation) && observation.every(Number.isFinite) && observation;
  const copy = (list ? list.slice() : cloneDeepWith(observation, keepTensor)) as Observation & unknown[];
  return () => {
    const isSame = list
      ? list.length === copy.length && list.every((x, at) => x === copy[at])
      : isEqual(observation, copy);
    if (isSame && !changedInPlace.has(observation)) return observation;
    changedInPlace.add(observation);
    return copy;
  };
}
