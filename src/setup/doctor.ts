// What is in use on this machine, and how to mend what is not.
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { packageRoot } from "../host/package.js";
import { hasBenchmarkFiles } from "../memory-qa/benchmarks/files.js";
import { type Backend, native, startBackend, tf } from "../runtime/backend.js";
import { isClone, stateFolder } from "../runtime/state.js";
import { type Installer, missingInstaller } from "./installers.js";
import { jupyterInstaller } from "./jupyter.js";
import { hasNvidiaGpu } from "./libtensorflow.js";
import { checkTraining, type TrainingCheck } from "./training-check.js";
import { triedNodes } from "./versions.js";

export interface Diagnosis extends Backend {
  node: string;
  /** The version of libtensorflow, if it is in use. */
  tensorflow: string | null;
  /** How Jupyter was installed, if it was. */
  jupyter: Installer | null;
  home: string;
  /** Where the course itself lies. Nothing is written to a package's folder. */
  course: { folder: string; kind: "clone" | "package"; readOnly: boolean };
  /** Whether the data folder holds both benchmarks. */
  benchmarks: boolean;
  /** Only if it was asked for. */
  check?: TrainingCheck;
  /** Each says what is wrong and how to mend it. */
  problems: string[];
}

export async function diagnose(options: { check?: boolean } = {}): Promise<Diagnosis> {
  const { backend, gpu } = await startBackend();
  const jupyter = jupyterInstaller() ?? null;
  const problems: string[] = [];
  const home = stateFolder();
  const noPython = jupyter ? undefined : await missingInstaller();
  if (!native.loaded)
    problems.push(
      `Native TensorFlow is not in use, so everything runs on WebAssembly, which is slower. ${native.reason}`,
    );
  if (native.loaded && !gpu && (await hasNvidiaGpu())) {
    problems.push(
      "TensorFlow is not using the GPU. Run `ARL_GPU=1 npx arl setup` to install its CUDA build. If that is " +
        "installed, `TF_CPP_MIN_LOG_LEVEL=0 npx arl doctor` shows what it is missing.",
    );
  }
  if (!computesCorrectly())
    problems.push("A small gradient came out wrong on this backend. Run `npx arl setup --force`.");
  const check = options.check ? await checkTraining() : undefined;
  if (check?.passed === false)
    problems.push("The training step does not give the stored values. Run `npx arl setup --force`.");
  if (!jupyter) {
    const remedy = noPython ? `Set-up ${noPython} Then run` : "Run";
    problems.push(
      `Jupyter is not installed, so notebooks will not open or be graded. The library and the experiments work without it. ${remedy} \`npx arl setup\`.`,
    );
  }
  if (!canWrite(home)) problems.push(`You cannot write to ${home}. Set ARL_HOME to a folder of your own.`);
  return {
    backend,
    gpu,
    node: process.versions.node,
    tensorflow: native.loaded ? native.version : null,
    jupyter,
    home,
    course: { folder: packageRoot, kind: isClone ? "clone" : "package", readOnly: !canWrite(packageRoot) },
    benchmarks: hasBenchmarkFiles(),
    check,
    problems,
  };
}

/** Whether a folder can be written to, or else made. */
function canWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return !existsSync(folder) && dirname(folder) !== folder && canWrite(dirname(folder));
  }
}

/** The gradient of x xᵀ is 2x. */
function computesCorrectly(): boolean {
  return tf.tidy(() => {
    const gradient = tf.grad((x) => tf.matMul(x, x, false, true).sum())(tf.tensor2d([[3, -4]]));
    return gradient.dataSync().join() === "6,-8";
  });
}

export function describeDiagnosis(diagnosis: Diagnosis): string {
  const { backend, gpu, node, tensorflow, jupyter, home, course, benchmarks, check, problems } = diagnosis;
  const isTried = triedNodes.includes(Number.parseInt(node));
  const device = gpu ? "GPU" : "CPU";
  return [
    `Backend  ${backend}${tensorflow ? ` ${tensorflow}` : ""}, on the ${device}`,
    `Jupyter  ${jupyter ? `installed with ${jupyter}` : "not installed"}`,
    `Node     ${node}${isTried ? "" : `, which is untested. The course is tried on ${triedNodes.join(", ")}`}`,
    `Course   a ${course.kind} in ${course.folder}${course.readOnly ? ", which is read-only" : ""}`,
    `Set-up   ${home}, which needs no root`,
    `Data     ${benchmarks ? "the real benchmarks" : "generated only. `npx arl data fetch` gets the real benchmarks"}`,
    `Network  needed ${jupyter ? "" : "for set-up, and then "}only to fetch benchmarks, models, and the tools for grading and the site`,
    ...(check
      ? [
          `Check    a GRPO step on the ${device} ${check.passed ? "matches" : "DOES NOT MATCH"} the stored values (relative error ${check.error.toExponential(0)})`,
          `Speed    ${Math.round(1000 * check.stepSeconds)} ms for that step; ${Math.round(check.gigaflops)} GFLOP/s in a large matrix product`,
        ]
      : []),
    "",
    ...(problems.length > 0 ? problems : ["No problems found."]),
  ].join("\n");
}
