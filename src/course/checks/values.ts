// Copies, compares and prints whatever an answer takes and returns. Objects made in a cell have prototypes
// of their own, so nothing here relies on `instanceof` for the built-in types.

import { inspect, types } from "../../host/values.js";
import { tf } from "../../runtime/backend.js";

/** The contents of a tensor, which outlive it. */
export class TensorCopy {
  constructor(
    readonly shape: readonly number[],
    readonly values: unknown,
  ) {}

  [inspect.custom](): string {
    return `tensor(${show(this.values)})`;
  }
}

/** A deep copy that later changes to the original cannot reach. Typed arrays become arrays. */
export function snapshot(value: unknown, parents: readonly unknown[] = []): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (parents.includes(value)) return "(circular)";
  const copy = (part: unknown): unknown => snapshot(part, [...parents, value]);
  if (value instanceof tf.Tensor)
    return value.isDisposed
      ? "(disposed tensor)"
      : new TensorCopy((value as tf.Tensor).shape, value.arraySync());
  if (Array.isArray(value) || types.isTypedArray(value)) return Array.from(value as ArrayLike<unknown>, copy);
  if (types.isSet(value)) return new Set([...value].map(copy));
  if (types.isMap(value)) return new Map([...value].map(([key, part]) => [copy(key), copy(part)]));
  if (types.isDate(value)) return new Date(value);
  if (types.isPromise(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, copy(part)]));
}

/** The first place where two snapshots differ, in words, or undefined if they agree. */
export function difference(
  actual: unknown,
  expected: unknown,
  tolerance: number,
  place: string,
): string | undefined {
  const differs = (found: string, wanted: string): string =>
    `\`${place}\` is ${found}, but should be ${wanted}.`;
  if (kindOf(actual) !== kindOf(expected)) return differs(kindOf(actual), kindOf(expected));
  if (typeof expected === "function") return undefined;
  if (actual instanceof TensorCopy && expected instanceof TensorCopy)
    return difference(actual.values, expected.values, tolerance, place);
  if (typeof expected !== "object" || expected === null || types.isDate(expected)) {
    const agree =
      typeof actual === "number" && typeof expected === "number"
        ? close(actual, expected, tolerance)
        : types.isDate(expected)
          ? show(actual) === show(expected)
          : actual === expected;
    return agree ? undefined : differs(show(actual), show(expected));
  }

  const [found, wanted] = [partsOf(actual as object), partsOf(expected)];
  for (const [key, part] of wanted) {
    if (!found.has(key)) return `\`${place}${key}\` is missing.`;
    const inner = difference(found.get(key), part, tolerance, place + key);
    if (inner) return inner;
  }
  const extra = [...found.keys()].find((key) => !wanted.has(key));
  return extra && `\`${place}${extra}\` should not be there.`;
}

function close(actual: number, expected: number, tolerance: number): boolean {
  if (!Number.isFinite(expected)) return Object.is(actual, expected);
  return Math.abs(actual - expected) <= tolerance * (1 + Math.abs(expected));
}

/** A value's type and outer shape. */
function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (value instanceof TensorCopy) return `a tensor of shape [${value.shape.join(", ")}]`;
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  if (types.isSet(value)) return "a Set";
  if (types.isMap(value)) return "a Map";
  if (types.isDate(value)) return "a Date";
  if (types.isPromise(value)) return "a Promise";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** A container's parts, each under the code that reaches it. */
function partsOf(value: object): Map<string, unknown> {
  if (Array.isArray(value)) return new Map(value.map((part, index) => [`[${index}]`, part]));
  if (types.isSet(value)) return new Map([...value].map((part) => [`.has(${show(part)})`, true]));
  if (types.isMap(value)) return new Map([...value].map(([key, part]) => [`.get(${show(key)})`, part]));
  return new Map(Object.entries(value).map(([key, part]) => [`.${key}`, part]));
}

/** A snapshot as code, with numbers cut to seven digits. */
export function show(value: unknown): string {
  return inspect(rounded(value), {
    depth: 6,
    breakLength: 100,
    compact: true,
    maxArrayLength: 30,
    maxStringLength: 500,
  });
}

function rounded(value: unknown): unknown {
  if (typeof value === "number") return Number.isInteger(value) ? value + 0 : Number(value.toPrecision(7));
  if (Array.isArray(value)) return value.map(rounded);
  if (kindOf(value) !== "an object") return value;
  return Object.fromEntries(Object.entries(value as object).map(([key, part]) => [key, rounded(part)]));
}
