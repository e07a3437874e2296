// Every figure that is stated of the planned runs, worked out again from their per-question scores and training curves.
import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { typeSpreadTests } from "../../src/memory-qa/findings/type-spread.js";
import { groupBy } from "../../src/runtime/collections.js";
import { mean } from "../../src/stats/describe.js";
import { findingOf } from "../../src/stats/findings.js";
import { crossedInterval } from "../../src/stats/intervals.js";
import { referenceResults } from "../../src/memory-qa/findings/reference.js";

const folder = "data/results/lm-135m";
const stored = JSON.parse(readFileSync(`${folder}/seeds.json`, "utf8"));
const runs = { ...stored.runs, ...stored.controls.runs };
const arms = ["base", "A", "B", "C"];

/** The rows of a run's scores.csv, with each arm's score under each seed. */
function scoredQuestions(folder) {
  const seedsOf = (row, arm) =>
    Object.keys(row).flatMap((column) => (column.startsWith(`${arm}_seed`) ? [Number(row[column])] : []));
  return parse(readFileSync(`${folder}/scores.csv`), { columns: true }).map((row) => ({
    ...row,
    values: Object.fromEntries(arms.map((arm) => [arm, seedsOf(row, arm)])),
  }));
}

// The scores of A-60 are in seeds.json alone, in the same order.
const questions = [...groupBy(scoredQuestions(folder), ({ benchmark }) => benchmark)].flatMap(
  ([benchmark, rows]) =>
    rows.map((row, index) => ({
      ...row,
      values: { ...row.values, "A-60": runs["A-60"].map(({ scores }) => scores[benchmark].f1[index]) },
    })),
);
const only = (name) =>
  questions.filter(({ benchmark, type }) => [benchmark, type].includes(name.toLowerCase()));

/** A row for each of B's training questions. A LoCoMo id begins with its conversation's. */
const training = (measure) =>
  [...new Set(runs.B[0].training.map(({ question }) => question))].map((id) => ({
    conversation: id.split(":")[0],
    values: Object.fromEntries(
      ["B", "B-unfiltered", "B-exact-match"].map((run) => [
        run,
        runs[run].map((seed) =>
          mean(seed.training.filter(({ question }) => question === id).map((update) => update[measure])),
        ),
      ]),
    ),
  }));
const [reward, noVariance] = [training("reward"), training("noVariance")];

function interval(rows, run, minus, level) {
  const scores = rows[0].values[run]
    .slice(0, rows[0].values[minus ?? run].length)
    .map((_, seed) => rows.map(({ values }) => values[run][seed] - (minus ? values[minus][seed] : 0)));
  return crossedInterval(
    scores,
    rows.map(({ conversation }) => conversation),
    level,
  );
}

const plain = (value) => value.toFixed(3);
const signed = (value) => (value < 0 ? "−" : "+") + plain(Math.abs(value));
const shown = ({ mean, low, high }, as = signed) => `${as(mean)} [${as(low)}, ${as(high)}]`;
const percent = (share) => `${Math.round(100 * share)}%`;

const contrasts = new Map();
const add = (name, estimate, finding = findingOf(estimate, 0.02)) =>
  contrasts.set(name, { ...estimate, finding });
const beats = (run, rivals, where, rows = only(where)) =>
  rivals.forEach((rival) => add(`${run} − ${rival}, ${where}`, interval(rows, run, rival)));

beats("B", ["base", "A", "C"], "LoCoMo");
beats("B", ["base", "A", "C"], "LongMemEval");
beats("C", ["base", "A", "B"], "temporal-reasoning");
const { shuffledTypes, shuffledArms } = typeSpreadTests(questions);
for (const [name, spread] of Object.entries({ types: shuffledTypes, arms: shuffledArms }))
  add(
    `Excess spread per type, beyond that of shuffled ${name}`,
    spread,
    spread.p < 0.05 ? "better" : "unresolved",
  );
beats("B", ["B-unfiltered"], "training reward", reward);
const collapsed = interval(noVariance, "B-exact-match");
const overBar = {
  ...collapsed,
  mean: collapsed.mean - 0.9,
  low: collapsed.low - 0.9,
  high: collapsed.high - 0.9,
};
add("B-exact-match, share of groups with no variance", collapsed, findingOf(overBar, 0.02));
beats("B-exact-match", ["B"], "share of groups with no variance", noVariance);
add(
  "A-60 − base, single-hop (the clearest of 10 types, corrected)",
  interval(only("single-hop"), "A-60", "base", 1 - 0.05 / 10),
);
beats("A", ["base", "A-60"], "LoCoMo");

const said = (name) => shown(contrasts.get(name));
const f1 = (arm, benchmark) => interval(only(benchmark), arm);
const sixtyQuestions = shown(interval(only("LoCoMo"), "A-60", "base"));
const [collapse, usual] = [collapsed.mean, interval(noVariance, "B").mean].map(percent);

const benchmarks = ["LoCoMo", "LongMemEval"];
const inBenchmark = (rows, title) => rows.filter(({ benchmark }) => benchmark === title.toLowerCase());

/** A larger model's figures on one benchmark. */
function larger(size, title) {
  const scored = inBenchmark(scoredQuestions(`data/results/lm-${size.toLowerCase()}`), title);
  return {
    seeds: scored[0].values.B.length,
    f1: (arm) => interval(scored, arm).mean,
    gain: interval(scored, "B", "base"),
    overA: interval(scored, "B", "A"),
  };
}

const loras = JSON.parse(readFileSync("data/results/plain-lora.json", "utf8")).questions;
const plainLora = (title) => interval(inBenchmark(loras, title), "plain", "activated");

/** The text has each of these phrases, and no figure outside them. */
function expectOnly(file, from, to, phrases) {
  const whole = readFileSync(file, "utf8");
  const part = whole.slice(whole.indexOf(from), whole.indexOf(to, whole.indexOf(from)));
  const prose = file.endsWith(".ts") ? part.match(/(?<=^\/\/ )(?!%%).*/gm).join(" ") : part;
  let text = prose.replace(/\s+/g, " ");
  expect(phrases.filter((phrase) => !text.includes(phrase))).toEqual([]);
  for (const phrase of phrases) text = text.replace(phrase, "");
  expect(text.match(/.{0,30}(\d\.\d|\d%).{0,10}/g)).toBeNull();
}

test("results.json has these contrasts, and B − A is as precise as was planned", () => {
  for (const arm of arms) expect(questions[0].values[arm]).toHaveLength(16);
  const recorded = referenceResults("lm-135m").claims.flatMap((claim) => claim.contrasts);
  expect(
    recorded.map(({ name, mean, ci: [low, high], finding }) => [name, shown({ mean, low, high }), finding]),
  ).toEqual([...contrasts].map(([name, each]) => [name, shown(each), each.finding]));
  for (const { low, high } of ["LoCoMo", "LongMemEval"].map((where) => contrasts.get(`B − A, ${where}`)))
    expect((high - low) / 2).toBeLessThan(0.016);
});

test("the experiment's page", () => {
  const cells = (arm, benchmark) =>
    `${shown(f1(arm, benchmark), plain)} | ${arm === "base" ? "" : `${shown(interval(only(benchmark), arm, "base"))} `}|`;
  expectOnly("docs/experiment-lm.md", "## Results", "### How the settings", [
    ...arms.map((arm) => `| ${arm} | ${cells(arm, "LoCoMo")} ${cells(arm, "LongMemEval")}`),
    ...referenceResults("lm-135m").claims.map(({ id, verdict }) => `\`${id}\` | ${verdict}`),
    ...[...contrasts].map(([name, { finding }]) => `| ${name} | ${said(name)} | ${finding} |`),
    `The paper's 22% would be ${signed(0.22 * interval(reward, "B-unfiltered").mean)}`,
    `leaves ${collapse} of groups with no variance, against ${usual}`,
    `already gain ${sixtyQuestions}`,
    ...["360M", "1.7B"].flatMap((size) =>
      benchmarks.map((title) => {
        const { seeds, f1, gain, overA } = larger(size, title);
        return `| ${size} | ${seeds} | ${title} | ${plain(f1("base"))} | ${shown(gain)} | ${shown(overA)} | ${findingOf(overA, 0.02)} |`;
      }),
    ),
    ...benchmarks.map((title) => {
      const rows = inBenchmark(loras, title);
      const means = ["base", "activated", "plain"].map((run) => plain(interval(rows, run).mean));
      return `| ${title} (${rows.length}) | ${means.join(" | ")} | ${shown(plainLora(title))} | ${findingOf(plainLora(title), 0.02)} |`;
    }),
    "[1.7B](../data/results/lm-1.7b/report.html)",
    ...["Intervals are 95%", "a margin of 0.02", "the paper's 0.012 and 0.014", "more than 90%"],
  ]);
});

test.each(benchmarks)(
  "on %s, each larger model starts above every trained arm of the one before",
  (title) => {
    const [middle, largest] = [larger("360M", title), larger("1.7B", title)];
    for (const arm of arms) {
      expect(middle.f1("base")).toBeGreaterThan(f1(arm, title).mean);
      expect(largest.f1("base")).toBeGreaterThan(middle.f1(arm));
    }
  },
);

test("chapter 29", () => {
  const rise = (benchmark) =>
    `from ${plain(f1("base", benchmark).mean)} to ${plain(f1("B", benchmark).mean)} on ${benchmark}`;
  expectOnly("syllabus/chapters/29-curriculum-experiment.ts", "// ## 6.", "// ## 7.", [
    ...["LoCoMo", "LongMemEval"].map(rise),
    `On LongMemEval, B − A is ${said("B − A, LongMemEval")}`,
    `On LoCoMo it is ${said("B − A, LoCoMo")}`,
    `training reward by ${said("B − B-unfiltered, training reward")}`,
    `leaves ${collapse} of groups with zero variance, against ${usual}`,
    `already gain ${sixtyQuestions}`,
    `B − A is ${shown(larger("360M", "LongMemEval").overA)} for the middle model`,
    `${shown(larger("1.7B", "LongMemEval").overA)} for the largest`,
    `activated one by ${shown(plainLora("LoCoMo"))}`,
    ...["the paper's 0.012", "our bar of 90%", "SmolLM2-1.7B"],
  ]);
});

test("the README", () =>
  expectOnly("README.md", "With SmolLM2-135M and 16 seeds", "```", [
    `${said("B − A, LongMemEval")} F1 on LongMemEval`,
    `on LoCoMo itself, at ${said("B − A, LoCoMo")}`,
  ]));
