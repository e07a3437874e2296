import type { Random } from "../runtime/random.js";
import type { Environment, Transition } from "./environment.js";

export interface CompletionProblem {
  prompt: readonly number[];
  /** The reward for a whole response, which is given without its stop token. One that was cut short is graded too. */
  grade(response: readonly number[], stopped: boolean): Transition<unknown>["reward"];
}

export interface CompletionOptions {
  problem(number: number, random: Random): CompletionProblem;
  stopTokens: readonly number[];
  maxTokens: number;
}

/** One response to a prompt. An action is a token, and the observation is all the ids so far. */
export function completionEnvironment(options: CompletionOptions): Environment<readonly number[]> {
  const stops = new Set(options.stopTokens);
  return {
    maxSteps: options.maxTokens,
    reset(number, random) {
      const problem = options.problem(number, random);
      const response: number[] = [];
      return {
        firstObservation: problem.prompt,
        step(token) {
          const observation = [...problem.prompt, ...response, token];
          const stopped = stops.has(token);
          if (!stopped) response.push(token);
          const settled = stopped || response.length === options.maxTokens;
          const reward = settled ? problem.grade(response, stopped) : {};
          return { observation, reward, terminated: stopped, settled };
        },
      };
    },
  };
}
