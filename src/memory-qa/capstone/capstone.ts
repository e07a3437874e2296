// The capstone on a user's own conversations and curricula, from their files to a folder of results.
import { join } from "node:path";
import { packageVersion } from "../../host/package.js";
import { csvRows } from "../../io/csv-text.js";
import { formats } from "../../io/formats.js";
import { writeWhole } from "../../io/write.js";
import { groupBy } from "../../runtime/collections.js";
import { queriesOf } from "../dataset.js";
import type { AnswerAgent } from "../experiment/answer-agent.js";
import { trainAndAnswer } from "../experiment/pipeline.js";
import { tokenF1 } from "../metrics.js";
import { subsetOf } from "../training.js";
import { type Answered, type CapstoneResults, compareArms } from "./comparison.js";
import { type Curriculum, defaultCurricula, readCurricula, resolveCurricula } from "./curricula.js";
import { type QuestionSet, readQuestionSets, type SetOptions } from "./question-sets.js";
import { capstoneReport } from "./report.js";

export interface CapstoneOptions {
  files: readonly string[];
  /** The path of a curricula file. By default, each file alone and all together. */
  curricula?: string;
  preparation: SetOptions;
  seeds: number[];
  out: string;
}

export async function runCapstone(
  agent: AnswerAgent,
  options: CapstoneOptions,
): Promise<{ results: CapstoneResults; warnings: string[] }> {
  const { files, preparation, seeds, out } = options;
  const given = options.curricula === undefined ? undefined : await readCurricula(options.curricula);
  const sets = await readQuestionSets(files, preparation);
  const file = given?.file ?? defaultCurricula(sets);
  const curricula = resolveCurricula(file, sets, agent.settings.epochs, options.curricula ?? "");
  const arms: Curriculum[] = [{ name: "base", pool: [], size: 0, updates: 0 }, ...curricula];
  const answered = await answerUnderEach(agent, arms, sets, options);
  const names = curricula.map(({ name }) => name);
  const results: CapstoneResults = {
    version: formats.capstone,
    policy: agent.policy,
    library: packageVersion,
    seeds,
    settings: { ...preparation, ...agent.settings },
    files: sets.map(({ name, description, train, test }) => ({
      name,
      description,
      train: train.length,
      test: test.length,
    })),
    curricula: curricula.map(({ name, size, updates }) => ({ name, questions: size, updates })),
    slices: compareArms(answered, names),
  };
  await writeWhole(join(out, "answers.csv"), answersCsv(answered, ["base", ...names], seeds));
  await writeWhole(join(out, "capstone.json"), `${JSON.stringify(results, null, 1)}\n`);
  await writeWhole(join(out, "report.html"), await capstoneReport(results));
  return { results, warnings: given?.warnings ?? [] };
}

async function answerUnderEach(
  agent: AnswerAgent,
  arms: readonly Curriculum[],
  sets: readonly QuestionSet[],
  { seeds, out }: CapstoneOptions,
): Promise<Answered[]> {
  const tested = sets.flatMap(({ name, test }) => test.map((example) => ({ ...example, file: name })));
  const queries = queriesOf(tested);
  const runs = seeds.flatMap((seed) =>
    arms.map(({ name, pool, size, updates }) => {
      const examples = size < pool.length ? subsetOf(pool, size, seed) : pool;
      return { name, seed, examples, updates, queries };
    }),
  );
  const byArm = groupBy(await trainAndAnswer(agent, runs, out), ({ name }) => name);
  return tested.map((example, index) => ({
    ...example,
    answers: Object.fromEntries(
      [...byArm].map(([arm, bySeed]) => [arm, bySeed.map(({ answers }) => answers[index])]),
    ),
  }));
}

function answersCsv(answered: readonly Answered[], arms: string[], seeds: number[]): string {
  const rows = answered.flatMap(({ file, id, type, query, answer, answers }) =>
    arms.flatMap((arm) =>
      answers[arm].map((prediction, index) => {
        const f1 = Number(tokenF1(prediction, answer).toFixed(4));
        return { file, id, type, arm, seed: seeds[index], question: query.question, answer, prediction, f1 };
      }),
    ),
  );
  return csvRows(rows, { header: true, bom: true });
}
