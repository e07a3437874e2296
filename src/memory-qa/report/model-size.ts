// What RL adds at each size of model: our runs, and below them the two that others published.
import { type Figure, intervalPlot } from "../../display/figures.js";
import { type BenchmarkName, benchmarkNames, benchmarkTitles } from "../benchmarks/types.js";
import { type ArmName, trainedArms } from "../experiment/plan.js";
import {
  forkResults,
  type OverallScores,
  publishedResults,
  referenceResults,
} from "../findings/reference.js";
import type { Results } from "../findings/results.js";
import { ends } from "./figures.js";

interface ModelRow {
  name: string;
  gain(arm: ArmName, benchmark: BenchmarkName): ReturnType<typeof ends>;
}

export const modelSizeCaveat =
  "Any other SmolLM2 is the course's stored run of the cpu preset. One seed's interval counts the questions' luck alone. The published runs give no intervals, and differ from ours in more than size: see the departures below. The 3B run is the authors' own. The 7B run is from a fork of their repository, and tunes all of the weights.";

function ourRow({ settings, policy, seeds, arms }: Results): ModelRow {
  const model = typeof settings.model === "string" ? settings.model.split("/").at(-1) : policy;
  return {
    name: `${model} (${seeds.length} ${seeds.length === 1 ? "seed" : "seeds"})`,
    gain: (arm, benchmark) => ends(arms[arm][benchmark].gain),
  };
}

function publishedRow(name: string, { arms }: OverallScores): ModelRow {
  return {
    name,
    gain: (arm, benchmark) => ({
      mean: arms[arm][benchmark].f1 - arms.base[benchmark].f1,
      low: NaN,
      high: NaN,
    }),
  };
}

/** The course's stored runs, from the smallest model up, with this run in its model's place or else after them. */
export function amongStoredRuns(results: Results): Results[] {
  const stored = (["lm-135m", "lm-360m", "lm-1.7b"] as const).map(referenceResults);
  const runs = stored.map((run) => (run.settings.model === results.settings.model ? results : run));
  return runs.includes(results) ? runs : [...runs, results];
}

/** Each arm's gain over the base arm in these runs, in their order, and in the published 3B and 7B runs. */
export function modelSizePlot(runs: readonly Results[]): Figure {
  const models = [
    ...runs.map(ourRow),
    publishedRow("Qwen2.5-3B (the authors)", publishedResults()),
    publishedRow("Qwen2.5-7B (a fork)", forkResults()),
  ];
  const rows = benchmarkNames.flatMap((benchmark) => models.map((model) => ({ benchmark, model })));
  return intervalPlot({
    title: "What RL adds, by the size of the model",
    valueLabel: "Test F1 minus the base arm's, with 95% interval where there is one",
    categories: rows.map(({ benchmark, model }) => `${benchmarkTitles[benchmark]}: ${model.name}`),
    series: trainedArms.map((arm) => ({
      name: arm,
      values: rows.map(({ benchmark, model }) => model.gain(arm, benchmark)),
    })),
    reference: 0,
  });
}
