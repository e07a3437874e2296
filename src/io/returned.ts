// Checks on what a user's function returned. Users' modules are not type-checked, and JavaScript would add a Promise,
// null or "1" to a sum without a word. `what` begins the message: "The reward of problem 3".
import { inspect, types } from "../host/values.js";
import { InputError } from "./errors.js";

export type MaybeAsync<F> = F extends (...inputs: infer I) => infer R ? (...inputs: I) => R | Promise<R> : F;

/** A value as a message names it. */
export function shown(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return `the text ${JSON.stringify(value.slice(0, 40))}`;
  if (types.isPromise(value)) return "a Promise";
  if (typeof value === "function") return "a function";
  return inspect(value, { depth: 1, breakLength: Infinity, maxArrayLength: 3 }).slice(0, 60);
}

/** The error for a value that is not what was `expected`. */
export function unexpected(value: unknown, what: string, expected: string): InputError {
  // Its failure, if it fails, would otherwise end the process before this error is seen.
  if (types.isPromise(value)) value.catch(() => undefined);
  const advice = types.isPromise(value) ? " Await it first: no Promise is awaited here." : "";
  return new InputError(`${what} is ${shown(value)}, and must be ${expected}.${advice}`);
}

export function requireSync<Value>(value: Value, what: string): Value {
  if (types.isPromise(value)) throw unexpected(value, what, "a value");
  return value;
}

export function requireNumber(value: unknown, what: string): number {
  if (Number.isFinite(value)) return value as number;
  throw unexpected(value, what, "a finite number");
}

/** A list, or a typed array, of `length` numbers. True and false count as 1 and 0. */
export function requireNumbers(values: readonly number[], what: string, length = values?.length): void {
  if (typeof values !== "object" || values?.length === undefined || values.length !== length)
    throw unexpected(
      values,
      what,
      length === undefined ? "a list of numbers" : `a list of ${length} numbers`,
    );
  for (let index = 0; index < length; index++)
    if (typeof values[index] !== "number" && typeof values[index] !== "boolean")
      throw unexpected(values[index], `${what}: entry ${index}`, "a number");
}

/** A number counts as true unless it is 0. */
export function requireBoolean(value: unknown, what: string): boolean {
  if (typeof value === "boolean" || Number.isFinite(value)) return Boolean(value);
  throw unexpected(value, what, "true or false");
}

/** Whether `await` would wait for it. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** Goes on with a value that may be a Promise. With any other it goes on at once, for callers that do not await. */
export function whenResolved<Value, Result>(
  value: Value | Promise<Value>,
  next: (value: Value) => Result | Promise<Result>,
): Result | Promise<Result> {
  return types.isPromise(value) ? value.then(next) : next(value);
}
