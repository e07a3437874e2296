// How fast the backend in use is.
import { tf } from "./backend.js";

type Multiplier = (shape: [outputs: number, inputs: number]) => (x: tf.Tensor2D) => tf.Tensor;

const plainProduct: Multiplier = (shape) => {
  const weights = tf.ones(shape).mul(0.5);
  return (x) => tf.matMul(x, weights, false, true);
};

/** Takes about a second on the native backend. `dataSync` makes a GPU finish what it was given. */
export function measureRates(
  multiplierBy = plainProduct,
  weightBytes = 4,
): Record<"flops" | "bandwidth" | "operationSeconds", number> {
  return tf.tidy(() => {
    // The first matrix is too large for a processor's cache.
    const [inputs, many, few, rows] = [1024, 2 ** 17 / weightBytes, 4096, 256];
    const product = (outputs: number, count: number): number => {
      const [multiply, x] = [multiplierBy([outputs, inputs]), tf.ones<tf.Rank.R2>([count, inputs])];
      return fastest(() => multiply(x).slice(0, [1, 1]));
    };
    const chain = (): tf.Tensor =>
      Array.from({ length: 200 }).reduce<tf.Tensor>((x) => x.mul(1), tf.ones([4]));
    return {
      flops: (2 * rows * inputs * few) / product(few, rows),
      bandwidth: (weightBytes * inputs * many) / product(many, 4),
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
