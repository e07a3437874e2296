// A web worker as the host of cells.
import { Buffer } from "buffer";
import { compile, packages, requireDanfo, requirePackage } from "../host/code.browser.js";
import { factsOf, listFolder, readFile } from "../host/files.browser.js";
import * as paths from "../host/paths.browser.js";
import { packagesFolder, settings, workingFolder } from "../host/process.browser.js";
import { nextTurn, sleep } from "../host/scheduling.browser.js";
import * as values from "../host/values.browser.js";
import { scriptNameFor } from "../io/user-code.js";
import { countInterrupt, interrupts } from "./browser/interrupts.js";
import type { TypeArchive } from "./browser/protocol.js";
import type * as Node from "./cell-host.js";
import { libraryName, loadLibrary } from "./library.js";

export { countInterrupt, interrupts };

/** The worker fills this before it makes a host. */
export const types: TypeArchive = { files: {}, typeOptions: {}, defaultLib: "", globalTypes: [] };

/** The parts of Node that mean the same here. */
const builtIns = {
  path: paths,
  util: values,
  "timers/promises": {
    setTimeout: (milliseconds = 0, value?: unknown) => sleep(milliseconds).then(() => value),
    setImmediate: (value?: unknown) => nextTurn().then(() => value),
  },
};
for (const [name, exports] of Object.entries(builtIns))
  packages.set(name, () => exports).set(`node:${name}`, () => exports);
packages.set("danfojs-node", requireDanfo);

/** Only cells see these. A package that found them would take this for Node. */
const process = {
  env: settings,
  cwd: workingFolder,
  stdout: { write: (text: string) => streams.write("stdout", text) },
  stderr: { write: (text: string) => streams.write("stderr", text) },
};

export const streams: { write(name: "stdout" | "stderr", text: string): void } = { write() {} };

/** A browser cannot end a script. A package's code stops when it gives way, or calls the user's. */
export const runStoppably: typeof Node.runStoppably = (start) => start();

export const cellHost: typeof Node.cellHost = (stop, unsaved) => {
  const isInstalled = (path: string): boolean => `${path}/`.startsWith(packagesFolder);
  const folders = new Set<string>();
  for (let path of Object.keys(types.files)) while ((path = paths.dirname(path)) !== "/") folders.add(path);
  const isFile = (path: string): boolean =>
    isInstalled(path) ? path in types.files : factsOf(path)?.kind === "file";
  const isFolder = (path: string): boolean =>
    isInstalled(path) ? folders.has(paths.resolve(path)) : factsOf(path)?.kind === "folder";
  const load = (name: string): unknown => (name === libraryName ? loadLibrary() : requirePackage(name));
  return {
    ...types,
    interrupts,
    stop,
    folder: workingFolder(),
    files: {
      readFile: (path) =>
        unsaved.get(path) ?? types.files[path] ?? (isFile(path) ? readFile(path).toString() : undefined),
      fileExists: (path) => unsaved.has(path) || isFile(path),
      directoryExists: isFolder,
      getDirectories: (path) =>
        isFolder(path) && !isInstalled(path)
          ? listFolder(path).filter((name) => isFolder(`${path}/${name}`))
          : [],
    },
    isInstalled,
    requirePackage: load,
    importPackage: (name) => Promise.resolve(name).then(load),
    compile: (heading, { code, sourceMap }) =>
      compile(
        "function (process, Buffer)",
        `return ${heading} {${code}\n}`,
        scriptNameFor(sourceMap),
      )(process, Buffer) as () => unknown,
  };
};
