import { execFileSync } from "node:child_process";
import { freemem, totalmem } from "node:os";

/** A bound on the memory that tensors can ever take, where the platform sets one. */
export const memoryLimit = (): number => Infinity;

/** The bytes that tensors can still take, or undefined for a GPU that does not say. */
export function freeBytes({ backend, gpu }: { backend: string; gpu: boolean }): number | undefined {
  if (gpu) return freeGpuBytes();
  const { rss } = process.memoryUsage();
  // macOS fills idle memory with caches, and does not count those as free.
  const unused = process.platform === "darwin" ? totalmem() - rss : freemem();
  const free = Math.min(unused, (process.constrainedMemory() || Infinity) - rss);
  // WebAssembly has 32-bit addresses.
  return backend === "wasm" ? Math.min(free, 2 ** 32) : free;
}

function freeGpuBytes(): number | undefined {
  const device = process.env.CUDA_VISIBLE_DEVICES?.split(",")[0] || "0";
  const query = [`--id=${device}`, "--query-gpu=memory.free", "--format=csv,noheader,nounits"];
  try {
    return Number.parseInt(execFileSync("nvidia-smi", query, { encoding: "utf8" })) * 2 ** 20 || undefined;
  } catch {
    return undefined;
  }
}
