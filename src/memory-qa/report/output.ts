// From finished runs, whoever made them, to a folder of results.
import { packageVersion } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { csvText } from "../../io/csv-text.js";
import { formats } from "../../io/formats.js";
import { writeWhole } from "../../io/write.js";
import { groupBy, range } from "../../runtime/collections.js";
import { benchmarkNames } from "../benchmarks/types.js";
import type { Dataset } from "../dataset.js";
import type { AnswerJudge } from "../judge.js";
import { tokenF1 } from "../metrics.js";
import { armNames } from "../experiment/plan.js";
import { entriesOf, type FinishedRuns, type Runs, type Seeds, seedsOf } from "../experiment/runs.js";
import { pickSeeds, type ScoredSeeds, scoreRuns, writeSeeds } from "../experiment/scored-runs.js";
import { judgeRuns } from "../findings/judged.js";
import type { Results } from "../findings/results.js";
import { testRows } from "../findings/scores.js";
import { summarize } from "../findings/summary.js";
import { experimentReport, type Sample } from "./page.js";

export interface OutputOptions {
  /** The folder to write to. Finished runs that it holds are not run again. */
  out: string;
  /** Whether to write predictions and sample answers, which quote the benchmarks. Default true. */
  text?: boolean;
  /** Also has the four arms' answers marked. */
  judge?: AnswerJudge;
}

/** `reused` seeds were run elsewhere. They count in every figure, but have no predictions. */
export async function writeResults(
  dataset: Dataset,
  finished: FinishedRuns,
  { out, text = true, judge }: OutputOptions,
  reused?: ScoredSeeds,
): Promise<Results> {
  const { runs, policy, backend, settings, seeds, controlSeeds } = finished;
  const made = { seeds, controlSeeds, runs: scoreRuns(dataset, runs) };
  const pooled = (kind: keyof Seeds): number[] => [...made[kind], ...reused![kind]].sort((a, b) => a - b);
  const all = reused
    ? pickSeeds({ seeds: pooled("seeds"), controlSeeds: pooled("controlSeeds") }, [made, reused])
    : made;
  const results: Results = {
    version: formats.results,
    policy,
    data: dataset.data,
    sources: { locomo: dataset.locomo.description, longmemeval: dataset.longmemeval.description },
    library: packageVersion,
    backend,
    settings: { ...dataset.preparation, ...settings },
    seeds: all.seeds,
    ...(policy === "lm" && all.controlSeeds.length > 0 && { controlSeeds: all.controlSeeds }),
    ...summarize(dataset, all.runs),
  };
  const writeFigures = async (): Promise<void> => {
    await writeWhole(join(out, "results.json"), `${JSON.stringify(results, sixDigits, 1)}\n`);
    const report = await experimentReport(results, text && seeds.length > 0 ? samplesOf(dataset, runs) : []);
    await writeWhole(join(out, "report.html"), report);
  };
  await writeWhole(join(out, "scores.csv"), scoresCsv(dataset, all));
  if (policy === "lm") await writeSeeds(out, dataset, results.settings, all);
  if (text) await writePredictions(out, dataset, finished);
  // Written before the judge is asked too, so that an endpoint that fails costs nothing else.
  await writeFigures();
  if (judge) {
    results.judge = await judgeRuns(dataset, runs, judge);
    await writeFigures();
  }
  return results;
}

function sixDigits(_key: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;
}

/** One row a test question, and one column of F1 for each arm and seed. */
function scoresCsv(dataset: Dataset, { runs, seeds }: ScoredSeeds): string {
  const columns = armNames.flatMap((arm) => seeds.map((seed) => `${arm}_seed${seed}`));
  const rows = testRows(dataset, runs, "f1").map(({ benchmark, id, conversation, type, values }) => {
    const scores = armNames.flatMap((arm) => values[arm].map((f1) => Number(f1.toFixed(4))));
    return [dataset.data, benchmark, id, conversation, type, ...scores];
  });
  const header = ["data", "benchmark", "id", "conversation", "type", ...columns];
  return csvText([header, ...rows]);
}

/** One file for each run, benchmark and seed, in the form that `arl score` reads. */
async function writePredictions(out: string, dataset: Dataset, finished: FinishedRuns): Promise<void> {
  const { data } = dataset;
  for (const [name, bySeed] of entriesOf(finished.runs))
    for (const [at, { predictions }] of bySeed.entries())
      for (const benchmark of benchmarkNames.filter((each) => predictions[each].length > 0)) {
        const lines = dataset[benchmark].test.map(({ id, type, query: { question }, answer }, index) =>
          JSON.stringify({ data, id, type, question, prediction: predictions[benchmark][index], answer }),
        );
        const file = `${data}-${name}-${benchmark}-seed${seedsOf(name, finished)[at]}.jsonl`;
        await writeWhole(join(out, "predictions", file), `${lines.join("\n")}\n`);
      }
}

/** Picked by position, so that they flatter no arm. */
function samplesOf(dataset: Dataset, runs: Runs): Sample[] {
  return benchmarkNames.flatMap((benchmark) => {
    const { test } = dataset[benchmark];
    const picked = [...groupBy(range(test.length), (index) => test[index].type).values()].flatMap((indices) =>
      indices.slice(0, 2),
    );
    return picked.map((index) => {
      const { type, query, answer } = test[index];
      const predictions = armNames.map((arm) => {
        const prediction = runs[arm][0].predictions[benchmark][index];
        return { Arm: arm, Answer: prediction, F1: tokenF1(prediction, answer) };
      });
      return { type, question: query.question, answer, predictions };
    });
  });
}
