import { runAndStore, type RunOrder } from "../ablation/engine.js";
import type { RunReply } from "../ablation/runs.js";
import { type AgentOrder, runAndStoreAgent } from "./agent/run.js";
import { catalog } from "./catalog.js";

export type Order = RunOrder | AgentOrder;

/** What a worker does with an order. */
export function run(order: Order): Promise<RunReply<unknown>> {
  return order.kind === "agent" ? runAndStoreAgent(order) : runAndStore(order, catalog);
}
