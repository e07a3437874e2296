// Loads tslab 1.0.22 with its source repaired. Nothing on disk is changed, so any install of it works.
// The types here describe the few parts of its interior that the kernel uses.
import { readFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { dirname, join, parse } from "node:path";
import type TypeScript from "typescript";
import { packageRoot } from "../io/package.js";
import { libraryName, loadLibrary } from "./library.js";
import { shareVariables } from "./variables.js";

export interface Diagnostic {
  fileName?: string;
  start: { line: number; character: number };
  messageText: string;
}

export interface Converted {
  diagnostics: Diagnostic[];
  output?: string;
  hasToplevelAwait?: boolean;
  /** The names that the cell declares. */
  declared?: string[];
}

export interface Converter {
  convert(earlierDeclarations: string, source: string): Converted;
  close(): void;
}

export interface Executor {
  /** Gives false after a failure, which it has passed to `error` of its console. */
  execute(source: string): Promise<boolean>;
  /** Stops waiting for the running cell, which then fails. */
  interrupt(): void;
  /** The variables that cells share. */
  locals: Record<string, unknown>;
}

/** A ZeroMQ socket. */
export interface Socket {
  sendTimeout: number;
  sendHighWaterMark: number;
}

export interface Message {
  header: { msg_type: string };
  content: unknown;
  createReply(): Message;
  signAndSend(key: string, socket: Socket): void;
}

interface Handler {
  handleKernel(): object;
}

interface Server {
  connInfo: { key: string };
  iopub: Socket;
  init(): Promise<void>;
  close(): void;
  bindSocket(socket: Socket, port: number): Promise<void>;
  handleExecute(socket: Socket, request: Message): Promise<void>;
  publishStatus(status: "busy" | "idle", request: Message): void;
}

const fromTslab = createRequire(createRequire(__filename).resolve("tslab"));

function packageFolder(name: string): string {
  return dirname(fromTslab.resolve(`${name}/package.json`));
}

/** What the patched source calls, as `module.repairs`. */
const repairs = {
  libraryName,
  loadLibrary,
  shareVariables,
  root: parse(process.cwd()).root,
  laterBuiltIns: join(__dirname, "later-built-ins.d.ts"),
  compilerOptions: {
    strict: true,
    lib: ["lib.es2023.d.ts"],
    types: ["node"],
    typeRoots: [dirname(packageFolder("@types/node"))],
    // Types resolve in a notebook anywhere on the disk, with no node_modules above it.
    baseUrl: process.cwd(),
    paths: { [libraryName]: [join(packageRoot, "dist", "index.d.ts")] },
  },
};

type Patch = [original: string, replacement: string];

/** Evaluates one of tslab's files with patches applied, and makes that the copy which `require` gives. */
function loadPatched<Exports>(name: string, patches: Patch[]): Exports {
  const filename = fromTslab.resolve(name);
  const source = patches.reduce(
    (text, [original, replacement]) => {
      const parts = text.split(original);
      if (parts.length !== 2)
        throw new Error(`${filename} is not from tslab 1.0.22: no single "${original}".`);
      return parts.join(replacement);
    },
    readFileSync(filename, "utf8"),
  );
  const paths = fromTslab.resolve.paths("tslab");
  const patched = Object.assign(new Module(filename), { filename, paths, repairs, loaded: true });
  fromTslab.cache[filename] = patched;
  (patched as unknown as { _compile(source: string, filename: string): void })._compile(source, filename);
  return patched.exports as Exports;
}

/** The compiler that cells are checked with. */
export const compiler = loadPatched<typeof TypeScript>("@tslab/typescript-for-tslab", [
  // A cell's declarations never leave this process, so they may name a type by any path, even one that
  // leads into node_modules. TypeScript would refuse such a cell as "not portable".
  ["!(context.flags & 67108864 /* AllowNodeModulesRelativePaths */)", "false"],
  // These two shorten a kernel's start. Node's types are 2 MB, nearly all of it comments. And the map of
  // imports serves to find the source files that a cell needs, which no declaration file leads to.
  [
    "return hasJSDoc ? addJSDocComment(node) : node;",
    'return hasJSDoc && !fileName.includes("/@types/node/") ? addJSDocComment(node) : node;',
  ],
  [
    "const newReferences = getReferencedFiles(",
    "const newReferences = !sourceFile.isDeclarationFile && getReferencedFiles(",
  ],
]);

export const { createConverter } = loadPatched<{ createConverter: () => Converter }>("./converter.js", [
  // Shorthand properties, and variables that one cell declares and another assigns.
  [
    "node = ts.visitEachChild(node, wrapPrevIdentifier, nullTransformationContext);",
    "node = module.repairs.shareVariables(ts, node, declsFile, checker, nullTransformationContext);",
  ],
  // Strict cells, the library's types, and imports from above the notebook's folder.
  ["rootDir: cwd,", "rootDir: module.repairs.root, ...module.repairs.compilerOptions,"],
  ['(outDir, "__tslab__.js")', '(outDir, path_1.default.relative(module.repairs.root, cwd), "__tslab__.js")'],
  [
    '(outDir, "__tslab__.d.ts")',
    '(outDir, path_1.default.relative(module.repairs.root, cwd), "__tslab__.d.ts")',
  ],
  ["(cwd, rel),\n                    data:", "(module.repairs.root, rel), data:"],
  ["[declFilename, srcFilename]", "[declFilename, srcFilename, module.repairs.laterBuiltIns]"],
  ["sideOutputs,\n            lastExpressionVar,", "sideOutputs, lastExpressionVar, declared: [...keys],"],
  // A file that changes between two cells sets a second timer, which is harmless.
  ['throw new Error("Unexpected pending rebuildTimer");', ""],
  ['throw new Error("clearing unexpected tiemr");', ""],
]);

export const { createExecutor } = loadPatched<{
  createExecutor: (
    folder: string,
    converters: { node: Converter; browser: Converter; close(): void },
    console: { log(value: unknown): void; error(error: unknown): void },
  ) => Executor;
}>("./executor.js", [
  [
    "const arg = argArray[0];",
    "const arg = argArray[0]; if (arg === module.repairs.libraryName) return module.repairs.loadLibrary();",
  ],
]);

export const jupyter = loadPatched<{
  JupyterHandlerImpl: new (executor: Executor, isJavaScript: boolean) => Handler;
  ZmqServer: new (handler: Handler, connectionFile: string) => Server;
  /** Where `tslab.display` sends its output. */
  lastWriteDisplayData: (content: object, update: boolean) => void;
}>("./jupyter.js", [
  // JupyterLab asks for history and opens comms, and each request would print a warning under a cell.
  ["console.warn(`unknown msg_type: ${msg.header.msg_type}`);", ""],
  [
    "// comm is not supported in tslab now. Returns an empty comms.",
    'reply.header.msg_type = "comm_info_reply";',
  ],
  ["{ comms: {} }", '{ status: "ok", comms: {} }'],
  // Sending on a socket that is still binding throws, so no request may be read until all five are bound.
  ["await sock.bind(addr);", "sock.bindSync(addr);"],
]);
