// Builds @tensorflow/tfjs-node-gpu against the libtensorflow that set-up installed.
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import mapValues from "lodash/mapValues.js";
import { packageRoot } from "../host/package.js";
import { InputError } from "../io/errors.js";
import { writeWhole } from "../io/write.js";
import { inParallel } from "../runtime/collections.js";
import { nativePaths, nativeSourcesDigest, sharedTfjsKey } from "../runtime/native-files.js";
import { installLibtensorflow, type Libtensorflow } from "./libtensorflow.js";
import { unpack } from "./npm.js";
import { findProgram } from "../io/programs.js";
import { explainFailure, perform, type Runner, type Step } from "./steps.js";
import { protobuf, tfjsNodeGpu } from "./versions.js";

/** The package imports these. Each becomes a one-line file that gives it the library's own tfjs. */
const tfjsStandIns = ["tfjs", "tfjs-core"];

const sources = join(packageRoot, "native");

const avx2 = ["-mavx2", "-mfma"];
const avx512 = [...avx2, "-mavx512f", "-mavx512bw"];
const withBfloats = [...avx512, "-mavx512vnni", "-mavx512bf16"];
/** The kernels are built for each instruction set, and one is chosen as they load, so a cluster can share them. */
const allKernels = { portable: [], ...(process.arch === "x64" && { avx2, avx512 }) };
/** These speed up only the frozen product. A compiler that is too old for one of them leaves it out. */
const productsOnly = {
  ...(process.arch === "x64" &&
    process.platform === "linux" && {
      avx_vnni: [...avx2, "-mavxvnni"],
      avx512_vnni: [...avx512, "-mavx512vnni"],
      avx512_bf16: withBfloats,
      amx: [...withBfloats, "-mamx-tile", "-mamx-bf16"],
    }),
};

/** Builds the native backend. Where it cannot, it leaves the reason for the library's notice, and gives it. */
export async function setUpNativeBackend(cuda: boolean): Promise<string | undefined> {
  const { binding, failure } = nativePaths();
  try {
    if (process.platform === "win32") throw new InputError("It cannot be built on Windows. Use WSL 2.");
    // Without a compiler the large download would be wasted.
    if (!existsSync(binding)) compiler();
    await installLibtensorflow(cuda)
      .then((tensorflow) => perform(bindingStep(tensorflow)))
      .catch(explainFailure("Its set-up failed.", "Mend that, then run `npx arl setup`."));
    makeReadable(join(nativePaths().package, "node_modules"));
    rmSync(failure, { force: true });
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    writeFileSync(failure, `${error.message}\n`);
    return error.message;
  }
}

/** google-protobuf unpacks with mode 640. Installed by root for a class, it would load for no student. */
function makeReadable(folder: string): void {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const stats = statSync(join(folder, name));
    const wanted = stats.mode | (stats.isDirectory() ? 0o055 : 0o044);
    if (wanted !== stats.mode) chmodSync(join(folder, name), wanted);
  }
}

function compiler(): string {
  const found = process.env.CXX ? findProgram(process.env.CXX) : findProgram("c++", "g++", "clang++");
  if (found) return found;
  throw new InputError(
    `Building it needs a C++ compiler, and ${process.env.CXX ? `CXX (${process.env.CXX}) names none` : "none was found"}. ` +
      "Install one (`sudo apt install g++`, or `xcode-select --install`), then run `npx arl setup`.",
  );
}

function bindingStep(tensorflow: Libtensorflow): Step {
  const { package: folder, binding } = nativePaths();
  return {
    title: `Building ${tfjsNodeGpu.name}`,
    folder,
    inputs: [tfjsNodeGpu, protobuf, tfjsStandIns, nativeSourcesDigest(), tensorflow],
    async fill(run) {
      await unpack(run, tfjsNodeGpu, folder);
      await unpack(run, protobuf, join(folder, "node_modules", protobuf.name));
      const standIn = `module.exports = globalThis[Symbol.for("${sharedTfjsKey}")];\n`;
      for (const name of tfjsStandIns)
        await writeWhole(join(folder, "node_modules", "@tensorflow", `${name}.js`), standIn);
      const backend = join(folder, "binding", "tfjs_backend.cc");
      const numbering = "unusedNumber(next_tensor_id_, tfe_handle_map_)";
      await writeWhole(backend, readFileSync(backend, "utf8").replace("next_tensor_id_++", numbering));

      // The binding gets its name only once it has loaded, so the library never meets a broken one.
      const candidate = join(folder, "candidate.node");
      await compile(run, tensorflow, folder, candidate);
      const load =
        "try { require('./candidate.node') } catch (e) { console.error(e.message); process.exit(1) }";
      await run(process.execPath, ["--eval", load], { cwd: folder, env: { TF_CPP_MIN_LOG_LEVEL: "3" } });
      renameSync(candidate, binding);
    },
  };
}

/**
 * The binding uses only Node-API. Compiling it directly needs no make, no node-gyp and no download of Node's
 * headers, and the result works under every version of Node.
 */
async function compile(
  run: Runner,
  tensorflow: Libtensorflow,
  folder: string,
  output: string,
): Promise<void> {
  const nodeHeaders = join(dirname(require.resolve("node-api-headers", { paths: [packageRoot] })), "include");
  const binding = [
    ...["-O2", "-DNAPI_VERSION=8", "-DNODE_GYP_MODULE_NAME=tfjs_binding", "-fno-access-control"],
    ...[nodeHeaders, tensorflow.headers, folder].flatMap((headers) => ["-I", headers]),
    ...["hold-signals.h", "tensor-numbers.h"].flatMap((header) => ["-include", join(sources, header)]),
  ];
  const kernelFlags = ["-O3", "-fno-math-errno", "-fno-strict-aliasing", "-ffp-contract=fast"];
  const builds = (file: string, sets: Record<string, string[]>): Record<string, string[]> =>
    mapValues(sets, (flags, name) => [...kernelFlags, `-DKERNELS=${name}`, ...flags, join(sources, file)]);
  const units = Object.entries({
    backend: [...binding, join(folder, "binding", "tfjs_backend.cc")],
    binding: [...binding, join(sources, "binding.cc")],
    threads: ["-O2", join(sources, "threads.cc")],
    ...builds("kernels.cc", allKernels),
    ...builds("products-only.cc", productsOnly),
  });
  const options = { cwd: folder };
  const objects = new Set(units.map(([name]) => `${name}.o`));
  await inParallel(units, availableParallelism(), async ([name, flags]) => {
    await run(compiler(), ["-std=c++17", "-fPIC", "-c", ...flags, "-o", `${name}.o`], options).catch(
      (error) => {
        if (!(name in productsOnly)) throw error;
        objects.delete(`${name}.o`);
      },
    );
  });
  const mac = process.platform === "darwin";
  const libraryPath = `${mac ? "@loader_path" : "$ORIGIN"}/${relative(folder, dirname(tensorflow.libraries[0]))}`;
  const linking = [
    ...["-shared", "-pthread", ...objects, "-o", output],
    ...tensorflow.libraries,
    `-Wl,-rpath,${libraryPath}`,
    ...(mac ? ["-undefined", "dynamic_lookup"] : []),
  ];
  await run(compiler(), linking, options);
}
