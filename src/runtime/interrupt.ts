import { currentSignal, nextTurn, withSignal } from "../host/scheduling.js";

/** Thrown out of long work when the user interrupts it. */
export class Interrupted extends Error {
  override readonly name = "Interrupted";

  constructor(message = "Stopped by an interrupt.") {
    super(message);
  }
}

/**
 * Runs `work` so that it, and whatever it starts, stops at its next `yieldToEventLoop` once `signal` is
 * aborted. The signal follows the work, so work that starts later is not affected by it.
 */
export function interruptible<T>(signal: AbortSignal, work: () => T): T {
  return withSignal(signal, work);
}

/** Long work awaits this often. It lets output and signals through, and throws after an interrupt. */
export async function yieldToEventLoop(): Promise<void> {
  const signal = currentSignal();
  await nextTurn();
  if (signal?.aborted) throw new Interrupted();
}
