// Several turns in one stream of tokens: the model writes, and tools or a user write back.
import type { WordTokenizer } from "../lm/tiny.js";
import type { Random } from "../runtime/random.js";
import type { Environment, Transition } from "./environment.js";

/** One problem, with whatever it hides from the model. */
export interface Dialogue {
  prompt: string;
  /** Given the words that the model has written since the last reply: a reply, if they call for one. */
  reply(turn: readonly string[]): string | undefined;
  /** The reward, given the words of the last turn. It is asked only if the model stops by itself. */
  grade(turn: readonly string[]): Transition<unknown>["reward"];
}

/** Replies enter the context as masked tokens: the model reads them, and is never trained to write them. */
export function dialogueEnvironment(
  tokenizer: WordTokenizer,
  maxTokens: number,
  start: (random: Random) => Dialogue,
): Environment<readonly number[]> {
  return {
    maxSteps: maxTokens,
    reset(_problem, random) {
      const dialogue = start(random);
      let context = tokenizer.encode(dialogue.prompt);
      let turn: string[] = [];
      let written = 0;
      return {
        firstObservation: context,
        step(token) {
          context = [...context, token];
          if (tokenizer.stopTokens.includes(token))
            return { observation: context, reward: dialogue.grade(turn), terminated: true };
          turn.push(tokenizer.words[token]);
          const reply = dialogue.reply(turn);
          const inserted = tokenizer.encode(reply ?? "");
          if (reply !== undefined) [context, turn] = [[...context, ...inserted], []];
          const settled = ++written === maxTokens;
          return { observation: context, reward: {}, terminated: false, settled, inserted };
        },
      };
    },
  };
}
