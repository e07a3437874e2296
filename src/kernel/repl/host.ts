// All that cells need from the platform. Nothing else in this folder knows of Node, so a browser can be a host too.
import type ts from "@tslab/typescript-for-tslab";

/** JavaScript, and the source map that leads back to what the user wrote. */
export interface Script {
  code: string;
  sourceMap: string;
}

export interface Host {
  /** The notebook's folder, with forward slashes. */
  folder: string;
  files: Pick<ts.System, "readFile" | "fileExists" | "directoryExists" | "getDirectories" | "realpath">;
  /** Where to find types: `paths` and `typeRoots`. */
  typeOptions: ts.CompilerOptions;
  /** TypeScript's own lib.d.ts. */
  defaultLib: string;
  /** Declarations that every cell sees. */
  globalTypes: string[];
  /** Whether a file belongs to a package, and so is neither compiled nor expected to change. */
  isInstalled(path: string): boolean;
  requirePackage(name: string, fromFile: string): unknown;
  /** As `requirePackage`, but for ES modules too. Gives them with `__esModule` set. */
  importPackage(name: string, fromFile: string): Promise<unknown>;
  /** Makes a function of a script. `heading` is what comes before its body, such as "async function (a, b)". */
  compile(heading: string, script: Script): (...args: unknown[]) => unknown;
  /** How many interrupts have come, and how many of them the host has dealt with. Reading the first looks for more. */
  interrupts: { readonly come: number; dealtWith: number };
  /** Deals with an interrupt, and throws. */
  stop(this: void): never;
}

/** A file's name as the user would give it. */
export function nameIn({ folder }: Host, path: string): string {
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** The script that TypeScript wrote, under the name that its lines are to be reported by. */
export function scriptOf(code: string, sourceMap: string, name: string): Script {
  return {
    code: code.replace(/\/\/# sourceMappingURL=.*$/, ""),
    sourceMap: JSON.stringify({ ...(JSON.parse(sourceMap) as object), sources: [encodeURIComponent(name)] }),
  };
}
