import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { referenceResults } from "../../src/memory-qa/findings/reference.js";
import { amongStoredRuns, modelSizePlot } from "../../src/memory-qa/report/model-size.js";

const [header, ...rows] = parse(readFileSync("data/results/lm-135m/scores.csv"));

function storedF1(arm, benchmark) {
  const scores = rows
    .filter((row) => row[header.indexOf("benchmark")] === benchmark)
    .flatMap((row) => row.filter((_, column) => header[column].startsWith(`${arm}_seed`)));
  return scores.reduce((sum, score) => sum + Number(score), 0) / scores.length;
}

const traces = modelSizePlot([referenceResults("lm-135m")]).data;
const point = (arm, name) => {
  const trace = traces.find((each) => each.name === arm);
  const row = trace.hovertext.findIndex((text) => text.startsWith(name));
  return { gain: trace.x[row], above: trace.error_x.array[row], below: trace.error_x.arrayminus[row] };
};

test.each(["A", "B", "C"])("the model-size figure shows arm %s's gain in the stored scores", (arm) => {
  for (const title of ["LoCoMo", "LongMemEval"]) {
    const benchmark = title.toLowerCase();
    const { gain, above, below } = point(arm, `${title}: SmolLM2-135M`);
    expect(gain).toBeCloseTo(storedF1(arm, benchmark) - storedF1("base", benchmark), 3);
    expect(Math.min(above, below)).toBeGreaterThan(0);
  }
});

test("a published run has its own gain and no interval", () => {
  const { gain, above, below } = point("A", "LoCoMo: Qwen2.5-7B");
  expect(gain).toBeCloseTo(0.1248 - 0.1194, 4);
  expect([above, below]).toEqual([null, null]);
});

test("a report's run takes its model's place among the stored ones, or comes after them", () => {
  const pilot = referenceResults("lm-cpu");
  const seeds = (run) => amongStoredRuns(run).map(({ seeds }) => seeds.length);
  expect(seeds(pilot)).toEqual([3, 3, 1]);
  expect(seeds({ ...pilot, settings: { model: "another" } })).toEqual([16, 3, 1, 3]);
});
