// A pool of processes, each of which offers a function `run`.
import workerpool from "workerpool";

export interface Workers {
  /** Rejects with the cause if the worker dies. */
  run(order: unknown): Promise<unknown>;
  stop(): Promise<void>;
}

/** `settings` are added to this program's own. */
export function startWorkers(script: string, count: number, settings: Record<string, string>): Workers {
  const pool = workerpool.pool(script, {
    workerType: "process",
    maxWorkers: count,
    // JSON would turn a Set into {}, and Infinity into null.
    forkOpts: { env: { ...process.env, ...settings }, serialization: "advanced" },
  });
  return {
    run: (order) => Promise.resolve(pool.exec("run", [order])).catch(explainCrash),
    stop: async () => void (await pool.terminate(true)),
  };
}

function explainCrash(error: unknown): never {
  const [, code, signal] = /exitCode: `(\w+)`\s+signalCode: `(\w+)`/.exec(String(error)) ?? [];
  throw code ? new Error(`Its process ended with ${signal === "null" ? `status ${code}` : signal}.`) : error;
}
