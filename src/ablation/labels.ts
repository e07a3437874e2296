// What a sweep's arms are called, and in what order they come.
import { types } from "../host/values.js";
import { InputError } from "../io/errors.js";
import { isObject } from "../io/json-records.js";
import { digestOf, isPlainObject, readableJson } from "../io/run-identity.js";
import { namesModule } from "./modules.js";
import type { CheckedSweep } from "./spec.js";

/** A varied key's values, each under its label. */
export function levelsOf(name: string, given: CheckedSweep["vary"][string]): [string, unknown][] {
  const levels: [string, unknown][] = Array.isArray(given)
    ? given.map((value, index) => [labelOfValue(value, index), value])
    : (types.isMap(given) ? [...given] : Object.entries(given)).map(([label, value]) => [
        String(label),
        value,
      ]);
  if (levels.length === 0) throw new InputError(`${name} has no values.`);
  const twice = firstRepeat(levels.map(([label]) => label));
  if (twice !== undefined) throw new InputError(`${name} has the value ${twice} twice.`);
  return levels;
}

export function lostOrderWarning(name: string, given: unknown): string | undefined {
  const [first, second] = isPlainObject(given) ? Object.keys(given) : [];
  if (second === undefined || !/^(0|[1-9]\d*)$/.test(first)) return undefined;
  return `${name}: "${first}" is the baseline and sets the budget, since JavaScript sorts an object's whole-number labels to the front. To keep your order, give a Map.`;
}

export function labelOfValue(value: unknown, index: number): string {
  if (typeof value === "function") return value.name || `function ${index + 1}`;
  if (namesModule(value)) return value.replace(/^\.\//, "");
  if (typeof value === "string") return value;
  const readable = readableJson(value);
  const text = typeof readable === "string" ? readable : JSON.stringify(readable);
  // Two values that hold code or private fields may differ and still read alike.
  return typeof value === "object" && ((isObject(value) && text.length > 60) || !digestOf(value))
    ? `value ${index + 1}`
    : text;
}

/** A word or a label of the user's speaks for itself. A number needs its key beside it. */
export function labelOf(levels: Record<string, string>, { vary }: CheckedSweep): string {
  const parts = Object.entries(levels).map(([name, label]) =>
    !Array.isArray(vary[name]) || /^(?!(true|false|null|none|task|Infinity)$)\p{L}/u.test(label)
      ? label
      : `${name}=${label}`,
  );
  return parts.join(", ") || "as set";
}

export function firstRepeat<Item>(items: readonly Item[]): Item | undefined {
  const seen = new Set<Item>();
  return items.find((item) => seen.size === seen.add(item).size);
}
