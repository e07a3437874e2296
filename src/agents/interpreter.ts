// Runs a model's JavaScript in QuickJS, compiled to WebAssembly. All that the code can reach outside is `console`.
import type { QuickJSWASMModule } from "quickjs-emscripten";
import { z } from "zod";
import { installedAt, settings } from "../host/process.js";
import { isTimeout, withTimeLimit } from "../host/scheduling.js";
import { unexpected } from "../io/returned.js";
import { validateOptions } from "../io/validate.js";

/** Node's types leave WebAssembly out. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => {
    buffer: ArrayBuffer;
    grow(pages: number): number;
  };
};

const limitsSchema = z.object({
  /** Calls and turns of a loop. The count is the same on every machine, so this is the usual limit on time. */
  steps: z.number().positive().default(10e6),
  /** The wall clock: a backstop for built-in functions, which can work for long within one step. */
  timeoutMs: z.int().min(1).max(3_600_000).default(3000),
  /** All of the interpreter's memory, of which it needs about 6 MB for itself. */
  memoryMb: z.int().min(16).max(2048).default(64),
  /** Characters. What is printed beyond them is dropped. */
  outputLength: z.int().positive().default(2000),
});

export type InterpreterLimits = z.input<typeof limitsSchema>;
type Limits = z.output<typeof limitsSchema>;

export interface InterpreterResult {
  /** What was printed, or else the last expression's value. An error comes after what was printed. */
  output: string;
  failed: boolean;
}

/** QuickJS asks whether to stop once in this many steps. */
const stepsPerPoll = 10_000;
/** Small enough that QuickJS notices an endless recursion before Node's own stack is full. */
const stackBytes = 256 * 1024;
/** JS_EVAL_FLAG_ASYNC: a script may `await`, and gives a promise of `{ value }`. */
const allowAwait = 1 << 7;

/** Runs inside QuickJS, first. It fixes the clock and the random numbers, and returns what reports a script's end. */
const prelude = `(print, end) => {
  let state = 2463534242;
  Math.random = () => ((state ^= state << 13), (state ^= state >>> 17), (state ^= state << 5), (state >>> 0) / 2 ** 32);
  const now = Date.UTC(2025, 0, 1);
  Date.now = () => now;
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    construct: (Date, parts, kind) => Reflect.construct(Date, parts.length ? parts : [now], kind),
    apply: (Date) => String(new Date(now)),
  });
  const show = (value, outer = []) => {
    if (typeof value === "string" && outer.length || value instanceof Date) return JSON.stringify(value);
    if (typeof value !== "object" || !value || value instanceof Error || value instanceof RegExp) return String(value);
    if (outer.includes(value)) return "[Circular]";
    const inner = (item) => show(item, [...outer, value]);
    if (Symbol.iterator in value) return "[" + Array.from(value, inner).join(", ") + "]";
    return "{" + Object.keys(value).map((key) => key + ": " + inner(value[key])).join(", ") + "}";
  };
  let isSilent = true;
  const log = (...values) => {
    isSilent = false;
    print(values.map((value) => show(value)).join(" ").replaceAll("\\0", "\\\\0"));
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  return async (script, threw) => {
    try {
      if (threw) throw script;
      const value = await (await script).value;
      if (isSilent && value !== undefined) log(value);
      end();
    } catch (error) {
      end("Error: the code threw a value that cannot be shown");
      end(error instanceof Error ? show(error) : "Uncaught " + show(error));
    }
  };
}`;

/** One instance of the WebAssembly module. Each call gets a new runtime in it. */
interface Engine {
  quickjs: QuickJSWASMModule;
  memoryMb: number;
  outOfMemory: boolean;
}

/** The engine, if the last call left it sound. One that was stopped half way is dropped with all its memory. */
let idle: Engine | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Runs `code` as a script. Whatever the code does wrong comes back as text that a model can read. */
export async function runJavaScript(
  code: string,
  limits: InterpreterLimits = {},
): Promise<InterpreterResult> {
  if (typeof code !== "string") throw unexpected(code, "The code for runJavaScript", "text");
  const checked = validateOptions(limitsSchema, limits, "runJavaScript");
  const result = queue.then(async () => {
    const engine = idle?.memoryMb === checked.memoryMb ? idle : await loadEngine(checked.memoryMb);
    idle = undefined;
    return runWithin(checked, engine, code);
  });
  queue = result.catch(() => undefined);
  return result;
}

/** QuickJS's own memory limit does not hold in WebAssembly, so the module is given a memory that cannot grow. */
async function loadEngine(memoryMb: number): Promise<Engine> {
  const { newQuickJSWASMModule, newVariant, RELEASE_SYNC } = await import("quickjs-emscripten");
  const pages = memoryMb * 16;
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const wasmLocation = installedAt("@jitl/quickjs-wasmfile-release-sync/dist/emscripten-module.wasm");
  const quickjs = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory, wasmLocation }));
  const engine = { quickjs, memoryMb, outOfMemory: false };
  wasmMemory.grow = () => {
    engine.outOfMemory = true;
    throw new RangeError("The memory is full.");
  };
  return engine;
}

function runWithin(limits: Limits, engine: Engine, code: string): InterpreterResult {
  let fault = "the code ran for too long";
  // QuickJS asks Node for the time zone.
  const { TZ } = settings;
  settings.TZ = "UTC";
  try {
    const result = withTimeLimit(() => evaluate(limits, engine, code), limits.timeoutMs);
    if (result) {
      idle = engine;
      return result;
    }
  } catch (error) {
    // Deep recursion within QuickJS's own C, as in its parser, fills Node's stack.
    if (error instanceof RangeError) fault = "stack overflow";
    else if (!isTimeout(error)) fault = "the interpreter crashed";
  } finally {
    if (TZ === undefined) delete settings.TZ;
    else settings.TZ = TZ;
  }
  // What was printed is left out, since how far the code got can depend on the machine.
  return { output: `Error: ${engine.outOfMemory ? "the code ran out of memory" : fault}`, failed: true };
}

/** The result, or nothing if the code was stopped at a limit. */
function evaluate(limits: Limits, engine: Engine, code: string): InterpreterResult | undefined {
  let steps = 0;
  const stopped = (): boolean => steps > limits.steps || engine.outOfMemory;
  const runtime = engine.quickjs.newRuntime({
    maxStackSizeBytes: stackBytes,
    interruptHandler: () => ((steps += stepsPerPoll), stopped()),
  });
  const context = runtime.newContext();
  const clip = (text: string): string =>
    text.length > limits.outputLength ? `${text.slice(0, limits.outputLength)}\n[output cut short]` : text;

  let printed = "";
  let error: string | undefined = "Error: the code waits for a promise that never settles";
  const print = context.newFunction("print", (line) => {
    if (printed.length <= limits.outputLength + 1) printed += `${context.getString(line)}\n`;
  });
  const end = context.newFunction("end", (message) => void (error = message && context.getString(message)));
  const setUp = context.evalCode(prelude, "prelude.js", { type: "global" }).unwrap();
  const report = context.callFunction(setUp, context.undefined, print, end).unwrap();

  const script = context.evalCode(code, "code.js", allowAwait);
  if (stopped()) return undefined;
  const outcome = script.error ? [script.error, context.true] : [script.value];
  const reported = context.callFunction(report, context.undefined, outcome);
  while (!stopped() && runtime.hasPendingJob()) runtime.executePendingJobs(100).dispose();
  if (stopped()) return undefined;

  for (const handle of [reported, script, report, setUp, end, print, context, runtime]) handle.dispose();
  const parts = [clip(printed.slice(0, -1)), clip(error ?? "")];
  return { output: parts.filter(Boolean).join("\n"), failed: error !== undefined };
}
