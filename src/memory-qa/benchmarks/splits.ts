import { z } from "zod";
import { packageRoot } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { groupBy } from "../../runtime/collections.js";
import { PythonRandom } from "./python-random.js";
import { type BenchmarkName, benchmarkTitles } from "./types.js";

/** Question ids. */
export interface Split {
  train: string[];
  validation: string[];
  test: string[];
}

interface TypedQuestion {
  id: string;
  type: string;
}

const fewerWillDo = "`arl capstone` takes any number.";
const seed = 42;
const locomoTrainSize = 152;
const longMemEvalTrainSizePerType = 10;
const validationSizes = { locomo: 81, longmemeval: 25 };

/**
 * The split of He et al., from the questions in file order. LoCoMo is shuffled and cut 152 / 81 / rest.
 * LongMemEval gives 10 of each type to training, and the remainder is shuffled and cut 25 / rest.
 * In LoCoMo, training and test questions are about the same conversations: see `conversationSplit`.
 */
export function authorsSplit(benchmark: BenchmarkName, questions: readonly TypedQuestion[]): Split {
  const split = shuffleAndCut(benchmark, inOfficialOrder(benchmark, questions));
  if (split.test.length === 0) throw tooFewQuestions(benchmark, questions);
  return split;
}

/**
 * A split of the same training and validation sizes, in which no test question shares a conversation with
 * them. Whole conversations are set aside until they hold enough questions; their spare questions go unused.
 * Where each question has a conversation to itself, as in LongMemEval, this is the authors' split.
 */
export function conversationSplit(
  benchmark: BenchmarkName,
  questions: readonly (TypedQuestion & { conversation: string })[],
): Split {
  const authors = authorsSplit(benchmark, questions);
  const conversations = [...groupBy(questions, ({ conversation }) => conversation).values()];
  if (conversations.length === questions.length) return authors;

  const random = new PythonRandom(seed);
  const shuffled = random.shuffled(conversations);
  for (let count = 1; count < shuffled.length; count++) {
    const setAside = shuffled.slice(0, count).flat();
    if (!fillsTraining(benchmark, setAside, questions)) continue;
    const { train, validation } = shuffleAndCut(benchmark, setAside);
    if (validation.length === validationSizes[benchmark])
      return { train, validation, test: ids(shuffled.slice(count).flat()) };
  }
  throw new InputError(
    `${benchmarkTitles[benchmark]} cannot be split by conversation: the ${authors.train.length} training and ` +
      `${authors.validation.length} validation questions use up all ${conversations.length} conversations.`,
  );
}

function shuffleAndCut(benchmark: BenchmarkName, questions: readonly TypedQuestion[]): Split {
  const random = new PythonRandom(seed);
  const [train, rest] =
    benchmark === "locomo"
      ? cut(random.shuffled(ids(questions)), locomoTrainSize)
      : cutEachType(questions, random);
  const [validation, test] = cut(rest, validationSizes[benchmark]);
  return { train, validation, test };
}

function cutEachType(questions: readonly TypedQuestion[], random: PythonRandom): [string[], string[]] {
  const cuts = [...byType(questions)].map(([type, ofType]) => {
    if (ofType.length < longMemEvalTrainSizePerType)
      throw new InputError(
        `Too few LongMemEval questions to split: training takes ${longMemEvalTrainSizePerType} of each type, ` +
          `and there are ${ofType.length} of type ${type}. ${fewerWillDo}`,
      );
    return cut(random.shuffled(ids(ofType)), longMemEvalTrainSizePerType);
  });
  return [
    random.shuffled(cuts.flatMap(([train]) => train)),
    random.shuffled(cuts.flatMap(([, rest]) => rest)),
  ];
}

function fillsTraining(
  benchmark: BenchmarkName,
  some: readonly TypedQuestion[],
  all: readonly TypedQuestion[],
): boolean {
  if (benchmark === "locomo") return some.length >= locomoTrainSize;
  const available = byType(some);
  return [...byType(all).keys()].every(
    (type) => (available.get(type)?.length ?? 0) >= longMemEvalTrainSizePerType,
  );
}

const orderFile = z.object({ version: z.literal(1), ids: z.array(z.string()) });

/**
 * LongMemEval's files hold the same 500 questions in different orders, and a shuffle depends on the order.
 * Those 500 are put in the order of the file that the authors split. Any other set stays as it is.
 */
function inOfficialOrder(
  benchmark: BenchmarkName,
  questions: readonly TypedQuestion[],
): readonly TypedQuestion[] {
  if (benchmark !== "longmemeval") return questions;
  const path = join(packageRoot, "data", "longmemeval-order.json");
  const official = readJson(orderFile, path).ids;
  const byId = new Map(questions.map((question) => [question.id, question]));
  const ordered = official.flatMap((id) => byId.get(id) ?? []);
  return ordered.length === official.length && questions.length === official.length ? ordered : questions;
}

function tooFewQuestions(benchmark: BenchmarkName, questions: readonly TypedQuestion[]): InputError {
  const train =
    benchmark === "locomo" ? locomoTrainSize : longMemEvalTrainSizePerType * byType(questions).size;
  return new InputError(
    `Too few ${benchmarkTitles[benchmark]} questions to split: there are ${questions.length}, and ${train} for ` +
      `training and ${validationSizes[benchmark]} for validation leave none to test on. ${fewerWillDo}`,
  );
}

function byType(questions: readonly TypedQuestion[]): Map<string, TypedQuestion[]> {
  return groupBy(questions, ({ type }) => type);
}

function ids(questions: readonly TypedQuestion[]): string[] {
  return questions.map(({ id }) => id);
}

function cut<T>(items: readonly T[], size: number): [T[], T[]] {
  return [items.slice(0, size), items.slice(size)];
}
