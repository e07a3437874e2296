// A pool of web workers. Each has files of its own, so it is given this program's, and reports what it writes.
import { change, type Entry, mount, sharedEntries, watch } from "./files.browser.js";
import { settings as ours } from "./process.browser.js";
import { needsInstall } from "./unavailable.js";
import type * as Node from "./workers.js";

type Report = { path: string; entry?: Entry } | { reply: unknown } | { error: Error };

/** A worker is started when all are busy, so the caller's count of runs under way is the count of workers. */
export const startWorkers: typeof Node.startWorkers = (_script, _count, settings) => {
  const [all, idle]: Worker[][] = [[], []];
  function start(): Worker {
    const script = ours.ARL_WORKER_URL ?? needsInstall("Running on workers, outside the course's site,")();
    // A worker's name is the one thing that it knows before its modules load.
    all.push(
      new Worker(script, {
        type: "module",
        name: JSON.stringify({ ...ours, ...settings, ARL_ROLE: "runs" }),
      }),
    );
    return all.at(-1)!;
  }
  const run = (order: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const worker = idle.pop() ?? start();
      worker.onerror = (event) => {
        event.preventDefault();
        worker.terminate();
        reject(new Error(`Its worker ended: ${event.message ?? "it could not be loaded"}.`));
      };
      worker.onmessage = ({ data: report }: MessageEvent<Report>) => {
        if ("path" in report) return change(report.path, report.entry);
        idle.push(worker);
        if ("reply" in report) resolve(report.reply);
        else reject(report.error);
      };
      worker.postMessage([order, sharedEntries()]);
    });
  return { run, stop: () => Promise.resolve(all.forEach((worker) => worker.terminate())) };
};

/** The worker's side. */
export function serve<Order>(run: (order: Order) => Promise<unknown>): void {
  const send = (report: Report): void => postMessage(report);
  watch((path, entry) => path.endsWith(".partial") || send({ path, entry }));
  addEventListener("message", ({ data: [order, entries] }: MessageEvent<[Order, [string, Entry][]]>) => {
    for (const [path, entry] of entries) mount(path, entry);
    run(order)
      .then((reply) => send({ reply }))
      .catch((error: Error) => send({ error }));
  });
}
