// The course's own kernels, in native/, as the rest of the library reaches them.
import * as tf from "@tensorflow/tfjs";
import { settings } from "../../host/process.js";

/**
 * Runs a kernel on tensors that are not empty, and gives new float32 tensors of these shapes. After those, the kernel is
 * handed `room` floats to work in.
 */
export type RunKernel = (
  name: string,
  inputs: readonly tf.TensorInfo[],
  shapes: readonly number[][],
  args: readonly number[],
  room?: number,
) => tf.TensorInfo[];

const engine = tf.engine();
const runners = new Map<string, { run: RunKernel; instructionSet: string }>();

export function setKernelRunner(backend: string, run: RunKernel, instructionSet: string): void {
  runners.set(backend, { run, instructionSet });
}

/** ARL_KERNELS names an instruction set, or gives the most floats in a vector. 0 turns the kernels off. */
export const kernelChoice: string = settings.ARL_KERNELS ?? "";

/** That of the kernels in use: "wasm", or a name in native/instruction-sets.h. */
export function instructionSet(): string | undefined {
  return runners.get(tf.getBackend())?.instructionSet;
}

/** Undefined where the backend in use has none: on a GPU, or under ARL_KERNELS=0. */
export function kernelRunner(): RunKernel | undefined {
  return runners.get(engine.backendName)?.run;
}

/** Puts `first` in front of one of a backend's kernels, which then gets only the calls that `first` leaves unanswered. */
export function override<Attributes>(
  backend: string,
  name: string,
  first: (inputs: tf.TensorInfo[], attributes: Attributes) => tf.TensorInfo | undefined,
): void {
  const kernel = tf.getKernel(name, backend);
  tf.unregisterKernel(name, backend);
  tf.registerKernel({
    ...kernel,
    kernelFunc: (call) =>
      first(Object.values(call.inputs ?? {}) as tf.TensorInfo[], call.attrs as Attributes) ??
      kernel.kernelFunc(call),
  });
}
