// Node as the host of cells.
import Module, { createRequire } from "node:module";
import { dirname, join, sep } from "node:path";
import { createContext, runInThisContext, Script } from "node:vm";
import ts from "@tslab/typescript-for-tslab";
import { packageRoot } from "../host/package.js";
import { scriptNameFor } from "../io/user-code.js";
import { libraryName, loadLibrary, recoverFromTermination } from "./library.js";
import type { Host } from "./repl/host.js";

const ours = createRequire(__filename);
const slashed = (path: string): string => path.replaceAll(sep, "/");
const dist = slashed(join(packageRoot, "dist"));
const tslab = ours.resolve("tslab");

/** The packages that a notebook can import from anywhere on the disk, with no node_modules above it. */
const provided: Record<string, { types: string; load(): unknown }> = {
  [libraryName]: { types: `${dist}/index.d.ts`, load: loadLibrary },
  "danfojs-node": {
    types: `${dist}/danfo/types/danfojs-node/src/index.d.ts`,
    load: (): unknown => loadLibrary() && ours(`${dist}/danfo/index.js`),
  },
  tslab: { types: slashed(tslab).replace(/js$/, "d.ts"), load: (): unknown => ours("tslab") },
};

/** What `require` throws for a package that only `import` can load. */
const needsImport = ["ERR_REQUIRE_ESM", "ERR_REQUIRE_ASYNC_MODULE", "ERR_PACKAGE_PATH_NOT_EXPORTED"];

/** How many interrupts have come. A second thread writes it. */
export const sharedCount = new Int32Array(new SharedArrayBuffer(4));

export const interrupts: Host["interrupts"] = {
  get come() {
    return sharedCount[0];
  },
  dealtWith: 0,
};

/** Adds one to the interrupts that have come, and gives their number. */
export const countInterrupt = (): number => Atomics.add(sharedCount, 0, 1) + 1;

const context = createContext();
const startScript = new Script("start()");

/** Until the first `await`, Node answers an interrupt itself, by ending the script, and so can stop even a package's code. */
export async function runStoppably(start: () => Promise<void>, { stop }: Host): Promise<void> {
  context.start = start;
  try {
    await startScript.runInContext(context, { breakOnSigint: true, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | null)?.code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
    recoverFromTermination();
    countInterrupt();
    process.emit("SIGINT", "SIGINT");
    stop();
  }
}

/** `unsaved` holds files that exist only in memory, by their paths. */
export function cellHost(stop: Host["stop"], unsaved: Map<string, string>): Host {
  const requirePackage = (name: string, fromFile: string): unknown =>
    Object.hasOwn(provided, name) ? provided[name].load() : createRequire(fromFile)(name);
  return {
    interrupts,
    stop,
    folder: slashed(process.cwd()).replace(/\/$/, ""),
    files: {
      readFile: (path) => unsaved.get(path) ?? ts.sys.readFile(path),
      fileExists: (path) => unsaved.has(path) || ts.sys.fileExists(path),
      directoryExists: (path) => ts.sys.directoryExists(path),
      getDirectories: (path) => ts.sys.getDirectories(path),
      realpath: (path) => ts.sys.realpath!(path),
    },
    typeOptions: {
      types: ["node"],
      typeRoots: [dirname(dirname(createRequire(tslab).resolve("@types/node/package.json")))],
      paths: Object.fromEntries(Object.entries(provided).map(([name, { types }]) => [name, [types]])),
    },
    defaultLib: ts.getDefaultLibFilePath({}),
    globalTypes: [`${dist}/kernel/cell-globals.d.ts`],
    isInstalled: (path) => path.includes("/node_modules/") || path.startsWith(`${dist}/`),
    requirePackage,
    async importPackage(name, fromFile) {
      try {
        return requirePackage(name, fromFile);
      } catch (error) {
        if (!needsImport.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
        return { ...(await importerIn(fromFile)(name)), __esModule: true };
      }
    },
    compile: (heading, { code, sourceMap }) =>
      runInThisContext(`(${heading} {\n${code}\n})`, {
        filename: scriptNameFor(sourceMap),
        lineOffset: -1,
      }) as () => unknown,
  };
}

/** Node's own `import`, as that file would have it. */
function importerIn(file: string): (name: string) => Promise<object> {
  const module = new Module(file) as Module & { _compile(code: string, file: string): void };
  module._compile("module.exports = (name) => import(name);", file);
  return module.exports as (name: string) => Promise<object>;
}
