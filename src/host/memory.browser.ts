import type * as Node from "./memory.js";

/** Half of the device's memory, which only Chromium tells, and what WebAssembly's 32-bit addresses reach. */
export const memoryLimit: typeof Node.memoryLimit = () =>
  2 ** 30 * Math.min(4, ((navigator as { deviceMemory?: number }).deviceMemory ?? Infinity) / 2);

export const freeBytes: typeof Node.freeBytes = memoryLimit;
