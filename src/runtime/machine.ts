// How fast the backend in use is, and how much memory it has.
import { execFileSync } from "node:child_process";
import { freemem, totalmem } from "node:os";
import { tf } from "./backend.js";

/** Takes about a second on the native backend. `dataSync` makes a GPU finish what it was given. */
export function measureRates(): Record<"flops" | "bandwidth" | "operationSeconds", number> {
  return tf.tidy(() => {
    const [inputs, outputs, rows] = [1024, 16_384, 256];
    const weights = tf.ones([outputs, inputs]).mul(0.5);
    const product = (count: number): number =>
      fastest(() => tf.matMul(tf.ones([count, inputs]), weights, false, true).max());
    const chain = (): tf.Tensor =>
      Array.from({ length: 200 }).reduce<tf.Tensor>((x) => x.mul(1), tf.ones([4]));
    return {
      flops: (2 * rows * inputs * outputs) / product(rows),
      bandwidth: (4 * inputs * outputs) / product(4),
      operationSeconds: fastest(chain) / 200,
    };
  });
}

/** The best of five tries, or of one if that takes seconds, as on wasm. */
function fastest(compute: () => tf.Tensor): number {
  const seconds: number[] = [];
  do {
    const start = performance.now();
    tf.tidy(() => void compute().dataSync());
    seconds.push((performance.now() - start) / 1000);
  } while (seconds.length < 5 && seconds[0] < 2);
  return Math.min(...seconds);
}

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
