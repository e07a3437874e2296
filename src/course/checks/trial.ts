// Calls one answer on one input, and records whatever happens.

import { isTimeout, withTimeLimit } from "../../host/scheduling.js";
import { format, types } from "../../host/values.js";
import { placeOf } from "../../io/user-code.js";
import { tf } from "../../runtime/backend.js";
import { Random } from "../../runtime/random.js";
import type { Exercise } from "./exercise.js";
import { difference, snapshot } from "./values.js";

/** Any function at all: a check takes wrong answers too. */
export type Answer = (...inputs: never[]) => unknown;

/** Names one input. It is drawn afresh for every call, so no answer sees what another did to it. */
export interface Case {
  seed: string;
  size: number;
}

export interface Trial {
  inputs: unknown[];
  result?: unknown;
  /** The message of what the answer threw. */
  error?: string;
  /** The line that threw it. */
  place?: string;
  timedOut?: boolean;
  /** The name of an argument that the answer changed. */
  changed?: string;
  /** What the answer wrote with console.log. */
  printed: string[];
}

export function runTrial(
  exercise: Exercise,
  answer: Answer,
  { seed, size }: Case,
  timeLimitMs?: number,
): Trial {
  const log = console.log;
  const freeTensors = openTensorScope();
  try {
    const inputs = exercise.generate(new Random(seed), size);
    const trial: Trial = { inputs: inputs.map((input) => snapshot(input)), printed: [] };
    console.log = (...parts) => void (trial.printed.length < 20 && trial.printed.push(format(...parts)));
    const callable = answer as (...inputs: unknown[]) => unknown;
    const call = (): unknown =>
      exercise.observe ? exercise.observe(callable, ...inputs) : callable(...inputs);
    try {
      // An endless loop would otherwise cost the learner their kernel.
      const result = timeLimitMs === undefined ? call() : withTimeLimit(call, timeLimitMs);
      // A promise is reported as the wrong type. Its rejection must not also bring the kernel down.
      if (types.isPromise(result)) result.catch(() => undefined);
      trial.result = snapshot(result);
    } catch (error) {
      trial.error = types.isNativeError(error) ? error.message : String(error);
      trial.place = placeOf(error);
      trial.timedOut = isTimeout(error);
    }
    trial.changed = exercise.parameters.find((_, at) =>
      difference(snapshot(inputs[at]), trial.inputs[at], 0, ""),
    );
    return trial;
  } finally {
    console.log = log;
    freeTensors();
  }
}

/** Like `tf.tidy`, but it also closes what an answer that was stopped inside tfjs has left open. */
function openTensorScope(): () => void {
  const engine = tf.engine();
  const { kernelDepth, gradientDepth } = engine.state;
  const scopes = engine.state.scopeStack.length;
  engine.startScope();
  return () => {
    Object.assign(engine.state, { kernelDepth, gradientDepth });
    while (engine.state.scopeStack.length > scopes) engine.endScope();
  };
}
