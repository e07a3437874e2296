import isDate from "lodash/isDate.js";
import isMap from "lodash/isMap.js";
import isRegExp from "lodash/isRegExp.js";
import isSet from "lodash/isSet.js";
import isTypedArray from "lodash/isTypedArray.js";

export { default as isDeepStrictEqual } from "lodash/isEqual.js";
// Node's own code, so a value prints the same in both kernels.
export { format, inspect } from "node-inspect-extracted";

export const types = {
  ...{ isDate, isMap, isRegExp, isSet, isTypedArray },
  isPromise: (value: unknown): boolean => value instanceof Promise,
  isNativeError: (value: unknown): boolean => value instanceof Error,
};

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
