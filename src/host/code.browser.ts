import * as tf from "@tensorflow/tfjs";
import { Buffer } from "buffer";
import once from "lodash/once.js";
import type * as Node from "./code.js";
import { readFile } from "./files.browser.js";
import { packageRoot } from "./package.browser.js";
import { needsInstall } from "./unavailable.js";

/** What users' code can import. A kernel or a worker adds the library, which cannot add itself. */
export const packages = new Map<string, () => unknown>([["@tensorflow/tfjs", () => tf]]);

export const requirePackage: typeof Node.requirePackage = (name) =>
  (packages.get(name) ?? needsInstall(`Importing "${name}"`))();

/** A function of these parameters, named `filename` in a stack, with its lines counted from the body's first. */
export function compile(heading: string, body: string, filename: string): (...args: unknown[]) => unknown {
  return (0, eval)(`(${heading} {${body}\n})\n//# sourceURL=${filename}`) as () => unknown;
}

function evaluate(code: string, filename: string, require: (name: string) => unknown): object {
  const module = { exports: {} };
  compile("function (require, module, exports, Buffer)", code, filename)(
    require,
    module,
    module.exports,
    Buffer,
  );
  return module.exports;
}

/** danfo's readers of files extend Node's streams as they load. They are never called here. */
const unusedClasses = new Proxy({}, { get: () => class {} });

export const requireDanfo: typeof Node.requireDanfo = once(() =>
  evaluate(readFile(`${packageRoot}/dist/danfo/index.js`).toString(), "danfo", (name) =>
    name === "@tensorflow/tfjs" ? tf : name === "events" ? class {} : unusedClasses,
  ),
);

export const evaluateModule: typeof Node.evaluateModule = (code, filename) =>
  evaluate(code, filename, requirePackage) as Record<string, unknown>;

export const evaluateScript: typeof Node.evaluateScript = (code) =>
  compile("function ()", "return eval(arguments[0]);", "script")(code);
