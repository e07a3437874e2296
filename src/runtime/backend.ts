// Chooses where tensors run: native TensorFlow where set-up has built it, and WebAssembly otherwise.
import * as tf from "@tensorflow/tfjs";
import { installedAt, keepingErrorHandlers, settings, standardError } from "../host/process.js";
import { InputError } from "../io/errors.js";
import { kernelChoice, kernelRunner } from "./kernels/runner.js";
import { type NativeLoad, registerNativeBackend } from "./native.js";
import { registerWasmKernels } from "./kernels/wasm.js";

export { tf };

export interface Backend {
  backend: "tensorflow" | "wasm";
  gpu: boolean;
}

/** What a stored run says of where it was made. */
export function backendName({ backend, gpu }: Backend): string {
  return gpu ? `${backend}-gpu` : backend;
}

const forced = settings.ARL_BACKEND || undefined;

/** Whether native TensorFlow loaded, and if not, why. */
export const native: NativeLoad =
  forced === "wasm"
    ? { loaded: false, reason: "ARL_BACKEND is wasm. Unset it to use native TensorFlow." }
    : registerNativeBackend();

if (native.loaded) {
  void tf.setBackend("tensorflow");
} else {
  // WebAssembly starts asynchronously. Until `ready()`, tensors live on the plain JavaScript backend,
  // whose advertisement for tfjs-node is switched off here. They move across when they are next used.
  void tf.setBackend("cpu");
  Object.assign(tf.backend(), { firstUse: false });
}

const unavailable = "native TensorFlow is not available";
let chosen: Promise<Backend> | undefined;

/** Resolves once tensors run on the best backend there is, or on the one that ARL_BACKEND names. */
export function ready(): Promise<Backend> {
  return (chosen ??= startBackend().then((backend) => {
    if (!native.loaded && forced === undefined)
      standardError.write(
        `Running on WebAssembly, which is slower, because ${unavailable}. ${native.reason}\n`,
      );
    return backend;
  }));
}

/** As `ready`, but without the notice. */
export async function startBackend(): Promise<Backend> {
  if (forced !== undefined && forced !== "tensorflow" && forced !== "wasm")
    throw new InputError(`ARL_BACKEND is "${forced}", but must be "tensorflow" or "wasm".`);
  if (native.loaded) return { backend: "tensorflow", gpu: native.gpu };
  if (forced === "tensorflow")
    throw new InputError(`ARL_BACKEND is tensorflow, but ${unavailable}. ${native.reason}`);
  await startWasm();
  return { backend: "wasm", gpu: false };
}

/** Its loader adds handlers that rethrow every stray error, which would kill a kernel. They are removed. */
async function startWasm(): Promise<void> {
  const { setWasmPaths } = await import("@tensorflow/tfjs-backend-wasm");
  const served = installedAt("@tensorflow/tfjs-backend-wasm/dist/");
  if (served) setWasmPaths(served);
  // The course's kernels share its memory, and are built for one thread.
  tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  if (!(await keepingErrorHandlers(() => tf.setBackend("wasm"))))
    throw new Error("The WebAssembly backend did not start.");
  if (kernelChoice !== "0" && !kernelRunner()) await registerWasmKernels();
}
