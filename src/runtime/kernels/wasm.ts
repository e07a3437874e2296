// The course's kernels on the WebAssembly backend: a second module, which shares the backend's memory.
import * as tf from "@tensorflow/tfjs";
import { Buffer } from "buffer";
import { readFile } from "../../host/files.js";
import { packageRoot } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { type RunKernel, setKernelRunner } from "./runner.js";
import { registerCpuOperations } from "./operations.js";

interface Memory {
  buffer: ArrayBuffer;
}

/** The part of this global that is used. Its types come only with a browser's. */
declare const WebAssembly: {
  Memory: new () => Memory;
  Global: new (kind: object, value: number) => object;
  Table: new (kind: object) => object;
  instantiate(bytes: Buffer, imports: object): Promise<{ instance: { exports: Exports } }>;
};

interface Exports {
  /** Older linkers have the module call this as it starts. */
  __wasm_apply_data_relocs?(): void;
  nameOf(index: number): number;
  run(index: number, tensors: number, args: number): void;
}

interface WasmBackend extends tf.KernelBackend {
  wasm: { asm: Record<string, unknown>; _malloc(bytes: number): number; _free(at: number): void };
  makeOutput(shape: number[], dtype: "float32"): tf.TensorInfo;
  getMemoryOffset(dataId: object): number;
}

const [dataBytes, stackBytes] = [2 ** 14, 2 ** 19];
/** The most tensors, and the most arguments, in one call. */
const mostItems = 2 ** 16;

export async function registerWasmKernels(): Promise<void> {
  const backend = tf.findBackend("wasm") as WasmBackend;
  const memory = Object.values(backend.wasm.asm).find(
    (each): each is Memory => each instanceof WebAssembly.Memory,
  )!;
  const reserve = (bytes: number): number => 16 * Math.ceil(backend.wasm._malloc(bytes + 16) / 16);
  const env = {
    memory,
    logf: Math.log,
    __memory_base: reserve(dataBytes),
    __stack_pointer: new WebAssembly.Global(
      { value: "i32", mutable: true },
      reserve(stackBytes) + stackBytes,
    ),
    __table_base: 1,
    __indirect_function_table: new WebAssembly.Table({ element: "anyfunc", initial: 256 }),
  };
  const { exports } = (
    await WebAssembly.instantiate(readFile(join(packageRoot, "data", "kernels.wasm")), { env })
  ).instance;
  exports.__wasm_apply_data_relocs?.();
  const indices = new Map<string, number>();
  for (let index = 0; exports.nameOf(index) !== 0; index++)
    indices.set(Buffer.from(memory.buffer, exports.nameOf(index), 32).toString().split("\0")[0], index);

  const [tensorsAt, argsAt] = [reserve(4 * mostItems), reserve(8 * mostItems)];
  const run: RunKernel = (name, inputs, shapes, args, room = 0) => {
    const outputs = shapes.map((shape) => backend.makeOutput(shape, "float32"));
    const offsets = [...inputs, ...outputs].map(({ dataId }) => backend.getMemoryOffset(dataId));
    if (room > 0) offsets.push(backend.wasm._malloc(4 * room));
    if (offsets.includes(0)) throw new Error("Out of memory for a tensor.");
    // Making a tensor may replace the memory's buffer, so these views are made afresh.
    new Uint32Array(memory.buffer, tensorsAt, mostItems).set(offsets);
    new Float64Array(memory.buffer, argsAt, mostItems).set(args);
    exports.run(indices.get(name)!, tensorsAt, argsAt);
    if (room > 0) backend.wasm._free(offsets.at(-1)!);
    return outputs;
  };
  setKernelRunner("wasm", run, "wasm");
  registerCpuOperations("wasm", run, Infinity);
}
