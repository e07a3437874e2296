// How a cell's value is shown.
import type { DataFrame } from "../display/data-frame.js";
import type { Figure } from "../display/figures.js";
import type { Bundle } from "../display/output.js";
import { inspect } from "../host/values.js";
import { messageOf } from "../io/errors.js";

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

export async function bundleOf(value: unknown): Promise<Bundle> {
  try {
    if (isFigure(value)) return await (await import("../display/plot.js")).plotBundle(value);
    if (isDataFrame(value)) return (await import("../display/table.js")).tableBundle(value);
    return { "text/plain": typeof value === "string" ? value : inspect(value, { depth: 4 }) };
  } catch (error) {
    return { "text/plain": `The value could not be shown: ${messageOf(error)}` };
  }
}

function isFigure(value: unknown): value is Figure {
  const { data, layout } = (value ?? {}) as Partial<Figure>;
  return Array.isArray(data) && data.every(isObject) && isObject(layout);
}

/** Or a Series. The library and a cell may each have their own copy of danfo's classes. */
function isDataFrame(value: unknown): value is DataFrame {
  return isObject(value) && "$isSeries" in value;
}
