// The one answer to "is this the same run?". Whatever stores a run, or resumes one, asks here.
import { inspect, types } from "../host/values.js";
import { sha256 } from "./hash.js";

/**
 * A value written out so that two values have the same text only if they hold the same data. Plain data come out as
 * JSON with sorted keys. What JSON would lose or confuse, such as a Set, a RegExp or NaN, is written in a form that is
 * not JSON. The text is not complete if the value holds code or hidden state, whose changes it may not show.
 */
function canonical(root: unknown): { text: string; isComplete: boolean } {
  let isComplete = true;
  const incomplete = (text: string): string => {
    isComplete = false;
    return text;
  };
  const write = (value: unknown, parents: readonly unknown[]): string => {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function" || typeof value === "symbol")
      return incomplete(`Code(${write(value.toString(), [])})`);
    if (parents.includes(value)) return incomplete("Cycle()");
    if (typeof value !== "object" || value === null) return String(value);
    const inner = (part: unknown): string => write(part, [...parents, value]);
    if (Array.isArray(value)) return `[${Array.from(value, inner).join()}]`;
    if (types.isRegExp(value)) return `RegExp(${inner(String(value))})`;
    if (types.isDate(value)) return `Date(${value.getTime()})`;
    // The order counts, since code that walks a Set or a Map meets it.
    if (types.isSet(value) || types.isMap(value) || types.isTypedArray(value)) {
      if (value.constructor.name !== value[Symbol.toStringTag]) isComplete = false;
      return `${value.constructor.name}(${inner([...value])})`;
    }
    const fields = Object.entries(value)
      .filter(([, field]) => field !== undefined)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, field]) => `${JSON.stringify(key)}:${inner(field)}`);
    if (isPlainObject(value)) return `{${fields.join()}}`;
    // An instance has methods, and may have private fields.
    return incomplete(`${value.constructor.name}{${fields.join()}}`);
  };
  const text = write(root, []);
  return { text, isComplete };
}

/** Whether this is an object literal, and no instance of a class. A notebook's cells have an `Object` of their own. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * A hash of all that decides a run. Settings that hold a function or an instance of a class have none, and such a run
 * is never reused: nothing could tell when their code or their private state had changed.
 */
export function digestOf(settings: unknown): string | undefined {
  return fullDigestOf(settings)?.slice(0, 24);
}

export function fullDigestOf(settings: unknown): string | undefined {
  const { text, isComplete } = canonical(settings);
  return isComplete ? sha256(text) : undefined;
}

/** The names of the settings in which two runs are seen to differ. Functions are compared by their source. */
export function changedSettings(ours: object, theirs: object): string[] {
  const textOf = (settings: object, name: string): string => canonical(Reflect.get(settings, name)).text;
  return Object.keys({ ...ours, ...theirs }).filter((name) => textOf(ours, name) !== textOf(theirs, name));
}

/** A copy that JSON can hold, for people to read. What JSON would lose, such as a Set or NaN, becomes text. */
export function readableJson(value: unknown, parents: readonly unknown[] = []): unknown {
  if (typeof value === "function") return `function ${value.name}`;
  if (parents.includes(value)) return "a cycle";
  const inner = (part: unknown): unknown => readableJson(part, [...parents, value]);
  if (Array.isArray(value)) return Array.from(value, inner);
  if (isPlainObject(value)) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return Object.fromEntries(fields.map(([key, field]) => [key, inner(field)]));
  }
  const isJson = value === null || Number.isFinite(value) || ["string", "boolean"].includes(typeof value);
  return isJson ? value : inspect(value, { breakLength: Infinity, compact: true });
}

/** Whether a value is still the same after it has been written as JSON and read back. */
export function survivesJson(value: unknown): boolean {
  return canonical(readableJson(value)).text === canonical(value).text;
}
