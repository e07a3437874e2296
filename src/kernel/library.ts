// The library as cells meet it.
import type * as Tfjs from "@tensorflow/tfjs";
import { requirePackage } from "../host/code.js";
import { inspect } from "../host/values.js";

export const libraryName = "agentic-rl-course";

/** Set once a cell has imported the library. */
let tfjs: typeof Tfjs | undefined;

/** The library that this kernel belongs to, wherever the notebook is. */
export function loadLibrary(): unknown {
  const library = requirePackage(libraryName) as { tf: typeof Tfjs };
  tfjs = library.tf;
  Object.assign(tfjs.Tensor.prototype, { [inspect.custom]: describeTensor });
  return library;
}

/** What cell-globals.ts declares. */
export function offerGlobals(): void {
  globalThis.revealSolution = (id) => (loadLibrary() as typeof globalThis).revealSolution(id);
}

/** A tensor prints as its type, shape and values, where Node would show its internals. */
function describeTensor(this: Tfjs.Tensor): string {
  const title = `Tensor ${this.dtype} [${this.shape.join(", ")}]`;
  if (this.isDisposed) return `${title} (disposed)`;
  const rows = this.toString().split("\n").slice(1);
  return rows.length === 1 ? `${title} ${rows[0].trim()}` : [title, ...rows].join("\n");
}

/**
 * An interrupt ends synchronous code without running its `finally` blocks. If that code was inside
 * tfjs, the engine still counts itself inside a kernel, and would record no gradient ever again.
 */
export function recoverFromTermination(): void {
  if (!tfjs) return;
  Object.assign(tfjs.engine().state, { kernelDepth: 0, gradientDepth: 0, scopeStack: [], activeScope: null });
}
