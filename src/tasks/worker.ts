// A process that makes runs: for a pool on this machine or, given an order's file, as one task on Slurm.
import { readFileSync } from "node:fs";
import { deserialize } from "node:v8";
import workerpool from "workerpool";
import { InputError } from "../io/errors.js";
import { runSeed, type SeedOrder } from "../memory-qa/experiment/on-slurm.js";
import { backendName, ready } from "../runtime/backend.js";
import { type Order, run } from "./orders.js";

// What a user's code prints must not land in the parent's --json.
process.stdout.write = process.stderr.write.bind(process.stderr);

async function runOrderFile(path: string): Promise<void> {
  const order = deserialize(readFileSync(path)) as Order | SeedOrder;
  const here = backendName(await ready());
  const expected = order.kind === "seed" ? order.identity.backend : order.job.backend;
  if (here !== expected)
    throw new InputError(`This node has the backend ${here}, and the job was made for ${expected}.`);
  if (order.kind === "seed") return runSeed(order);
  const { unsaved } = await run(order);
  if (unsaved) throw new InputError(unsaved);
}

if (process.argv[2] === undefined) {
  workerpool.worker({ run });
} else {
  runOrderFile(process.argv[2]).catch((error: unknown) => {
    console.error(error instanceof InputError ? error.message : error);
    process.exitCode = 1;
  });
}
