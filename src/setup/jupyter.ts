// Installs Jupyter, and gives it settings and a kernel of its own, apart from the user's.
import { homedir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../host/package.js";
import { InputError, messageOf } from "../io/errors.js";
import { sha256 } from "../io/hash.js";
import { writeWhole } from "../io/write.js";
import { kernelSpec } from "../kernel/identity.js";
import { stateFolder } from "../runtime/state.js";
import { install, installedBy, type Installer, pythonIn, pythonStep } from "./installers.js";
import { run, type RunOptions } from "../io/programs.js";
import { explainFailure, type Step } from "./steps.js";
import { jupyterPackages } from "./versions.js";

function environmentStep(installer: Installer): Step {
  return pythonStep("JupyterLab", join(stateFolder(), "python"), jupyterPackages, installer);
}

export function jupyterInstaller(): Installer | undefined {
  return installedBy(environmentStep);
}

/** The Python that has Jupyter, once set-up has installed it. */
export function jupyterPython(): string | undefined {
  const installer = jupyterInstaller();
  return installer && pythonIn(environmentStep(installer).folder, installer);
}

export async function installJupyter(): Promise<void> {
  const remedy = "Mend one of these, then try again.";
  await install(environmentStep).catch(explainFailure("Jupyter could not be installed.", remedy));
}

/** How to start one of Jupyter's programs. */
export interface Jupyter {
  python: string;
  configFolder: string;
  /** Searched first for kernels and extensions. */
  dataFolder: string;
  /** Keeps it from reading or writing the user's own Jupyter folders and Python packages. */
  env: NodeJS.ProcessEnv;
}

/** Where the user's own Jupyter, and VS Code, look for kernels. */
export function userDataFolder(): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return JUPYTER_DATA_DIR;
  if (process.platform === "darwin") return join(homedir(), "Library", "Jupyter");
  if (process.platform === "win32" && APPDATA) return join(APPDATA, "jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "jupyter");
}

/** Describes the kernel in one of Jupyter's data folders, and gives the description's path. */
export async function registerKernel(dataFolder: string): Promise<string> {
  const file = join(dataFolder, "kernels", kernelSpec.name, "kernel.json");
  await writeJson(file, {
    argv: [process.execPath, join(packageRoot, "dist", "kernel", "main.js"), "{connection_file}"],
    display_name: kernelSpec.display_name,
    language: kernelSpec.language,
    // The kernel runs in another folder, perhaps as another user, where ARL_HOME would mean something else.
    env: { ARL_HOME: stateFolder() },
  });
  return file;
}

/** Registers the kernel with the course's Jupyter. Its paths are absolute, so it is written every time. */
export async function configureJupyter(python = jupyterPython()): Promise<Jupyter> {
  if (!python) throw new InputError("Jupyter is not installed. Run `npx arl setup`.");
  const home = join(stateFolder(), "jupyter");
  // Several copies of the course may share one set-up, and each has its own kernel.
  const dataFolder = join(home, `course-${sha256(packageRoot).slice(0, 8)}`);
  await registerKernel(dataFolder);
  const configFolder = join(home, "config");
  const env = {
    JUPYTER_CONFIG_DIR: configFolder,
    JUPYTER_DATA_DIR: join(home, "data"),
    JUPYTER_RUNTIME_DIR: join(home, "runtime"),
    JUPYTER_PATH: dataFolder,
    JUPYTER_CONFIG_PATH: undefined,
    JUPYTER_TOKEN: undefined,
    JUPYTER_TOKEN_FILE: undefined,
    JUPYTERLAB_DIR: undefined,
    JUPYTERLAB_SETTINGS_DIR: undefined,
    IPYTHONDIR: join(home, "ipython"),
    PYTHONHOME: undefined,
    PYTHONPATH: undefined,
    PYTHONNOUSERSITE: "1",
    PYTHONUTF8: "1",
  };
  return { python, configFolder, dataFolder, env };
}

/**
 * The first lines of each Python program. jsonschema takes most of Python's start to import an optional checker,
 * which notebooks do not need. And a user's file in the current folder must not stand in for a package.
 */
export const quickStart = `import sys
sys.modules["rfc3987_syntax"] = None
sys.path[:] = filter(None, sys.path)
`;

/** Runs Python source that uses Jupyter's packages, and gives what it prints. `blame` begins a failure's message. */
export function runPython(
  jupyter: Jupyter,
  source: string,
  args: readonly string[],
  { blame = "", ...options }: RunOptions & { blame?: string } = {},
): Promise<string> {
  const settings = { ...options, env: { ...jupyter.env, ...options.env } };
  return run(jupyter.python, ["-c", quickStart + source, ...args], settings).catch((error: unknown) => {
    throw new InputError(blame + messageOf(error));
  });
}

export async function writeJson(file: string, value: unknown): Promise<void> {
  await writeWhole(file, `${JSON.stringify(value, null, 2)}\n`);
}
