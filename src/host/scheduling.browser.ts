import type * as Node from "./scheduling.js";

const waiting: (() => void)[] = [];
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => waiting.shift()!();

/** A timer would wait 4 ms each time, and far longer in a hidden tab. */
export const nextTurn: typeof Node.nextTurn = () =>
  new Promise((resolve) => {
    waiting.push(resolve);
    port2.postMessage(0);
  });

export const sleep: typeof Node.sleep = (milliseconds) =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

let latestSignal: AbortSignal | undefined;

/** A browser cannot follow work across an `await`. So the signal holds for all work, until the next is given. */
export const withSignal: typeof Node.withSignal = (signal, work) => {
  latestSignal = signal;
  return work();
};

export const currentSignal: typeof Node.currentSignal = () => latestSignal;

let deadline = Infinity;
class Timeout extends Error {}

/** Nothing can stop a script from outside. The kernel has each loop of the user's call `requireTimeLeft`. */
export const withTimeLimit: typeof Node.withTimeLimit = (work, timeout) => {
  const outer = deadline;
  deadline = Math.min(outer, performance.now() + timeout);
  try {
    return work();
  } finally {
    deadline = outer;
  }
};

export function requireTimeLeft(now: number): void {
  if (now > deadline) throw new Timeout("It ran for too long.");
}

export const isTimeout: typeof Node.isTimeout = (error) => error instanceof Timeout;

/** A browser collects when it likes. */
export const collectGarbage: typeof Node.collectGarbage = () => undefined;
export const collectMoreOften: typeof Node.collectMoreOften = () => undefined;
