// A user's code in a file, named as "./mine.ts#advantage". It is bundled with all that it imports, and known by
// a hash of the bundle, so a change to any of it makes a new run.
import { Buffer } from "buffer";
import { evaluateModule } from "../host/code.js";
import { exists } from "../host/files.js";
import { resolve } from "../host/paths.js";
import { InputError, messageOf } from "../io/errors.js";
import { sha256 } from "../io/hash.js";
import { isObject } from "../io/json-records.js";
import { messageWithPlace, scriptNameFor } from "../io/user-code.js";
import { notAChoice } from "../io/words.js";
import { bundle } from "./bundler.js";

/** How a configuration names one export of a bundle. */
export interface ModuleExport {
  module: string;
  export: string;
}

/** Each bundle with its source map, by the hash of its code. */
export type Bundles = Record<string, string>;

const reference = /^(.+\.[cm]?[jt]s)(?:#([\w$]+))?$/s;
const mapComment = /\/\/# sourceMappingURL=data:[^,\s]*,(\S*)\s*$/;

export function namesModule(value: unknown): value is string {
  return typeof value === "string" && reference.test(value);
}

/** Bundles the file, which is looked for from `folder`, and adds it to `bundles`. */
export async function bundleModule(text: string, folder: string, bundles: Bundles): Promise<ModuleExport> {
  const [, file, name = "default"] = reference.exec(text)!;
  const path = resolve(folder, file);
  if (!exists(path)) throw new InputError(`${path}: there is no such file.`);
  const code = await bundle({ path }).catch(refuse(`${path}: `));
  const module = sha256(code.replace(mapComment, "")).slice(0, 24);
  bundles[module] = code;
  try {
    const names = Object.keys(evaluate(bundles[module]));
    if (names.length === 0) throw new Error("it exports nothing.");
    if (!names.includes(name)) throw new Error(`the export ${notAChoice(name, names)}`);
  } catch (error) {
    throw new InputError(`${path}: ${messageWithPlace(error)}`);
  }
  return { module, export: name };
}

/** Runs TypeScript as if it were a file in `folder`, and gives its exports. */
export async function runSource(contents: string, folder: string): Promise<Record<string, unknown>> {
  return evaluate(await bundle({ contents, folder: resolve(folder) }).catch(refuse("")));
}

function refuse(blame: string): (error: unknown) => never {
  return (error) => {
    throw new InputError(`${blame}${messageOf(error).split("\n").at(-1)}`);
  };
}

/** A copy of `value` with every module's export in its place. Modules are run anew, so no run sees another's state. */
export function withModules<Value>(value: unknown, bundles: Bundles): Value {
  const evaluated = new Map<string, Record<string, unknown>>();
  const load = (part: unknown): unknown => {
    if (!isObject(part) || Object.getPrototypeOf(part) !== Object.prototype || "create" in part) return part;
    if (typeof part.module !== "string" || !Object.hasOwn(bundles, part.module))
      return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, load(inner)]));
    if (!evaluated.has(part.module)) evaluated.set(part.module, evaluate(bundles[part.module]));
    return evaluated.get(part.module)![String(part.export)];
  };
  return load(value) as Value;
}

/** The module gets this very library, wherever its file lies. */
function evaluate(code: string): Record<string, unknown> {
  const sourceMap = Buffer.from(mapComment.exec(code)?.[1] ?? "", "base64").toString();
  return evaluateModule(code, scriptNameFor(sourceMap));
}
