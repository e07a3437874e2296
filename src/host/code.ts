// Running code that is not part of the library: users' modules, and packages that are loaded at their first use.
import { createRequire } from "node:module";
import { join } from "node:path";
import { compileFunction, runInNewContext } from "node:vm";
import { packageRoot } from "./package.js";

const ours = createRequire(join(packageRoot, "package.json"));

/** A package as this library has it, or the library itself. */
export function requirePackage(name: string): unknown {
  return ours(name === "agentic-rl-course" ? "./dist/index.js" : name);
}

/** The exports of the bundle that scripts/bundle-danfo.mjs makes. */
export function requireDanfo(): unknown {
  return ours("./dist/danfo/index.js");
}

/** Runs a CommonJS module, which has the name `filename` in a stack. */
export function evaluateModule(code: string, filename: string): Record<string, unknown> {
  const module = { exports: {} };
  const run = compileFunction(code, ["require", "module", "exports"], { filename });
  Reflect.apply(run, undefined, [requirePackage, module, module.exports]);
  return module.exports;
}

/** The value of a script, whose variables are its own. It is no sandbox. */
export function evaluateScript(code: string): unknown {
  return runInNewContext(code);
}
