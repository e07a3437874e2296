// Hears SIGINT on a second thread, since a cell in a loop keeps the first from hearing anything.
import { once } from "node:events";
import { runInThisContext } from "node:vm";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

/** Each SIGINT adds one to `count[0]` at once. `process` emits it as usual, when the main thread is free. */
export async function watchForSigint(count: Int32Array): Promise<void> {
  // These hooks would take the signal from the thread when a cell adds a listener, or let it kill when one is removed.
  for (const event of ["newListener", "removeListener"]) {
    const emitter: NodeJS.EventEmitter = process;
    for (const hook of emitter.listeners(event) as ((...args: unknown[]) => void)[])
      emitter
        .off(event, hook)
        .on(event, (name, ...rest: unknown[]) => name === "SIGINT" || hook(name, ...rest));
  }
  const worker = new Worker(__filename, { workerData: count, execArgv: [] });
  await once(worker, "message");
  worker.on("message", () => process.emit("SIGINT", "SIGINT")).unref();
}

/** Runs `work`, and again whenever SIGINT has ended it. A script with `breakOnSigint` is a thread's only way to hear. */
function untilSigint(work: () => void): never {
  for (;;) {
    Reflect.set(globalThis, "work", work);
    try {
      runInThisContext("work()", { breakOnSigint: true });
    } catch {
      Atomics.add(workerData as Int32Array, 0, 1);
      parentPort!.postMessage("interrupt");
    }
  }
}

if (!isMainThread && require.main === module) {
  const never = new Int32Array(new SharedArrayBuffer(4));
  let isReady = false;
  // With no such script running, a second SIGINT would kill the process. So one runs inside another.
  untilSigint(() => {
    if (!isReady) parentPort!.postMessage("ready");
    isReady = true;
    untilSigint(() => Atomics.wait(never, 0, 0));
  });
}
