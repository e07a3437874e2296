// Giving way to other work, stopping work, and collecting its garbage.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate, setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { createContext, runInNewContext, Script } from "node:vm";
import once from "lodash/once.js";

/** Resolves at the event loop's next turn. */
export const nextTurn = (): Promise<void> => setImmediate();

export const sleep = (milliseconds: number): Promise<void> => setTimeout(milliseconds);

const signals = new AsyncLocalStorage<AbortSignal>();

/** Runs `work` so that it, and whatever it starts, has this as its `currentSignal`. */
export function withSignal<Result>(signal: AbortSignal, work: () => Result): Result {
  return signals.run(signal, work);
}

export const currentSignal = (): AbortSignal | undefined => signals.getStore();

const watchdog = once(() => ({ script: new Script("work()"), context: createContext() }));

/** Stops work that never ends, even in WebAssembly, with an error for which `isTimeout` holds. */
export function withTimeLimit<Result>(work: () => Result, timeout: number): Result {
  const { script, context } = watchdog();
  context.work = work;
  return script.runInContext(context, { timeout }) as Result;
}

export function isTimeout(error: unknown): boolean {
  return (error as NodeJS.ErrnoException | null)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
}

const collector = once(() => {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc") as () => void;
});

export const collectGarbage = (): void => collector()();

/** V8 otherwise lets garbage pile up to several times what is in use. */
export const collectMoreOften = (): void => setFlagsFromString("--heap-growing-percent=15");
