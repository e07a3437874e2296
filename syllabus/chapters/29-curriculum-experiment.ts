// %% [markdown]
// # 29 · The curriculum experiment
//
// **If only the training questions change, what changes in the agent, and how sure can we be?**
//
// After this chapter you will be able to turn a paper's claims into tests fixed in advance, put honest intervals
// on a comparison that has both seeds and clustered questions, and run a variation of your own.
//
// - **Needs:** chapters 00, 27 and 28. Chapter 22 treats error bars in depth.
// - **Time:** about 90 minutes with the exercises. The code runs in about a minute.
// - **Reading:** the method and results of He et al.,
//   [What Training Data Teaches RL Memory Agents](https://arxiv.org/abs/2605.23067).

// %%
import {
  answerAll,
  curriculum,
  loadDataset,
  Reader,
  trainReader,
  warmReader,
} from "agentic-rl-course";
import { type Example, readerTraining, referenceResults, tokenF1 } from "agentic-rl-course";
import {
  armTable,
  gainPlot,
  intervalPlot,
  showPlot,
  showTable,
  sizePlot,
  typePlot,
} from "agentic-rl-course";
import {
  crossedInterval,
  type Interval,
  mean,
  ready,
  sampleStandardDeviation,
  sweep,
} from "agentic-rl-course";
import { claimPlot, departuresOf, modelSizePlot, publishedResults } from "agentic-rl-course";
import { progressBar, Random, range, referenceAnswers } from "agentic-rl-course";
import { lmPresets, MemoryAgent } from "agentic-rl-course";
import { check, claim, passingAnswer, showDiagram, storedRun } from "agentic-rl-course";

await ready();

// %% [markdown]
// ## 1. One thing changes
//
// A **curriculum** here is simply the set of training questions, and not, as elsewhere in the field, an order from
// easy to hard. The questions come from chapter 27's two benchmarks of questions about long conversations, LoCoMo
// and LongMemEval. The paper compares four **arms**, or conditions:
//
// | Arm | Training questions | Updates |
// |:--|:--|--:|
// | base | None | 0 |
// | A | 152 from LoCoMo | 304 |
// | B | Those 152 and the 60 below | 424 |
// | C | 60 from LongMemEval, 10 of each type | 120 |
//
// All else is equal: the starting policy, GRPO with groups of 4, one question an update, two epochs, and token
// F1 as the reward. Every arm then answers the same test questions from both benchmarks.

// %% tags=["diagram"]
await showDiagram(
  "One starting policy is left alone or trained on curriculum A, B or C, and all four answer the same test questions.",
  `digraph {
    start [label="One starting policy"];
    base [label="base\\nno training"];
    A [label="A\\n152 LoCoMo", fillcolor=2];
    B [label="B\\n152 + 60, mixed", fillcolor=2];
    C [label="C\\n60 LongMemEval", fillcolor=2];
    test [label="The same test questions: 1,307 from LoCoMo and 415 from LongMemEval", width=5.6];
    contrast [label="B − A, question by question and seed by seed", fillcolor=5];
    start -> base;
    start -> A [label=" 304"]; start -> B [label=" 424"]; start -> C [label="  120 updates"];
    { base A B C } -> test -> contrast;
  }`,
);

// %% [markdown]
// Look at the numbers of updates, though. Equal epochs mean unequal training, and A differs from C in size as well as
// in source. If B wins, was it the mixture, or the extra updates? A difference that comes along with the one
// you meant is a **confound**, and the cure is a **control**: another run that has one without the other. Ours
// are A and C with B's number of updates, and A with fewer questions.
//
// ## 2. How large is luck?
//
// The paper's headline is that B gains 0.012 of F1 on LoCoMo and 0.014 on LongMemEval. One question's F1 can be
// anything from 0 to 1, so we need to know how far a mean moves by chance. The mean of $n$ independent values with
// standard deviation $\operatorname{sd}$ has the **standard error** $\operatorname{sd} / \sqrt{n}$, and a 95%
// interval reaches about two of those to each side.
//
// ### Pair the questions
//
// Let $u$ and $v$ be two arms' scores on one question. Then
//
// $$\operatorname{Var}(u - v) = \operatorname{Var}(u) + \operatorname{Var}(v) - 2 \operatorname{Cov}(u, v). \tag{1}$$
//
// A hard question is hard for both arms, so the covariance, which measures how far two scores move together, is
// large and cancels most of the variance. Take $u = (0.9, 0.1, 0.6, 0.2)$ and $v = (0.8, 0, 0.4, 0.2)$. Treated as
// unrelated, their means differ by $0.1$ with a standard error of $0.25$. But the differences are
// $(0.1, 0.1, 0.2, 0)$, whose standard error is only $0.04$. **Subtract first, and then average.**
//
// ### Exercise 1: a paired standard error (5 minutes)
//
// `a[i]` and `b[i]` are two arms' scores on question $i$. Return the standard error of the difference between
// their means.
//
// <details><summary>Hint</summary>
//
// Make the list of differences. `sampleStandardDeviation` is already imported.
//
// </details>

// %% nbgrader={"grade_id":"paired-error","solution":true,"grade":false,"locked":false,"schema_version":3}
function pairedError(a: number[], b: number[]): number {
  // BEGIN SOLUTION
  const differences = a.map((score, i) => score - b[i]);
  return sampleStandardDeviation(differences) / Math.sqrt(differences.length);
  // END SOLUTION
}

// %% nbgrader={"grade_id":"paired-error-check","solution":false,"grade":true,"locked":true,"points":1,"schema_version":3}
await check("paired-error", pairedError);

// %% [markdown]
// ### Count what is independent
//
// Two things would differ if we did the experiment again: the **seeds**, and the **conversations** that the
// questions are about. Write the mean paired difference for seed $i$ on conversation $j$ as
//
// $$\Delta_{ij} = \Delta + \text{seed}_i + \text{conv}_j + \text{rest}_{ij},$$
//
// which is the true effect, plus that seed's luck, that conversation's, and what remains. A mean over seeds and
// conversations of equal size averages each kind of luck over its own number of draws:
//
// $$\text{SE}^2 = \frac{\operatorname{Var}(\text{seed})}{n_{\text{seeds}}} + \frac{\operatorname{Var}(\text{conv})}{n_{\text{convs}}} + \frac{\operatorname{Var}(\text{rest})}{n_{\text{seeds}}\, n_{\text{convs}}}. \tag{2}$$
//
// The number of questions appears nowhere in the first two terms. LoCoMo has 1,307 test questions but only ten
// conversations, and more seeds do nothing for the second term. With standard deviations of 0.01, 0.02 and 0.02:

// %%
const standardError = (seeds: number, convs: number): number =>
  Math.sqrt(0.01 ** 2 / seeds + 0.02 ** 2 / convs + 0.02 ** 2 / (seeds * convs));

showTable(
  [1, 5, 100].map((seeds) => ({
    seeds,
    "10 conversations": standardError(seeds, 10),
    "100 conversations": standardError(seeds, 100),
  })),
  { caption: "The standard error, by equation (2)", digits: 4 },
);

// %% [markdown]
// The library's `crossedInterval` estimates equation (2) from a table of seeds by questions. A variance estimated
// from a few seeds or conversations is itself uncertain, so the interval must reach further. Student's $t$ says
// how far: 2.78 standard errors for five values, against 1.96 for very many.
//
// ### Exercise 2: find the bug (10 minutes)
//
// `gains[i][j]` is seed $i$'s gain on question $j$. Take the questions as fixed. This function should say how
// much the mean gain would move with new seeds. With it, nearly every comparison comes out significant. Mend it.
//
// <details><summary>Hint 1</summary>
//
// Let one seed gain 0.1 on each of a thousand questions, and another lose 0.1 on each. How many independent
// results is that?
//
// </details>
// <details><summary>Hint 2</summary>
//
// Reduce each seed to one number first.
//
// </details>

// %% nbgrader={"grade_id":"seed-error","solution":true,"grade":false,"locked":false,"schema_version":3}
function seedError(gains: number[][]): number {
  // BEGIN SOLUTION
  const results = gains.map((seed) => mean(seed));
  return sampleStandardDeviation(results) / Math.sqrt(results.length);
  // END SOLUTION
  // BEGIN STARTER
  // const results = gains.flat();
  // return sampleStandardDeviation(results) / Math.sqrt(results.length);
  // END STARTER
}

// %% nbgrader={"grade_id":"seed-error-check","solution":false,"grade":true,"locked":true,"points":1,"schema_version":3}
await check("seed-error", seedError);

// %% [markdown]
// ### Allow for looking many times
//
// A **p-value** is the chance that luck alone gives a difference at least as large as the one seen. It is below
// 0.05 just when the 95% interval leaves out zero. Ten question types and three trained arms make 30 comparisons
// with base, so even if training did nothing, we should expect one or two to pass.
//
// **Holm's correction** keeps the chance of any false positive to 5% at most. Sort the $n$ p-values. Multiply the
// smallest by $n$, the next by $n - 1$, and so on. Raise any result that is below an earlier one to match it, and
// cap all at 1. So $(0.01, 0.03, 0.04)$ becomes $(0.03, 0.06, 0.06)$, and only the first stays below 0.05.
//
// ### Exercise 3: Holm's correction (10 minutes)
//
// Return the corrected p-values, in the order in which they were given.
//
// <details><summary>Hint 1</summary>
//
// Sort the indices and not the values, so that you know where each result belongs.
//
// </details>
// <details><summary>Hint 2</summary>
//
// Walk through them from the smallest p-value up, and keep the largest product so far.
//
// </details>

// %% nbgrader={"grade_id":"holm","solution":true,"grade":false,"locked":false,"schema_version":3}
function holmCorrected(pValues: number[]): number[] {
  // BEGIN SOLUTION
  const order = [...pValues.keys()].sort((i, j) => pValues[i] - pValues[j]);
  const corrected = [...pValues];
  let largest = 0;
  order.forEach((index, rank) => {
    largest = Math.max(largest, (pValues.length - rank) * pValues[index]);
    corrected[index] = Math.min(1, largest);
  });
  return corrected;
  // END SOLUTION
}

// %% nbgrader={"grade_id":"holm-check","solution":false,"grade":true,"locked":true,"points":2,"schema_version":3}
await check("holm", holmCorrected);

// %% [markdown]
// ## 3. From a sentence to a test
//
// "B is best" becomes a list of **contrasts**: B minus each other arm, on each benchmark. The claim is
// **supported** if every interval lies above zero, and **contradicted** if any lies below. Otherwise it is
// **inconclusive**, which means that the experiment could not tell, and not that there is no effect.
//
// ### Exercise 4: the verdict (5 minutes)
//
// Each pair is an interval's `[low, high]`. Return `"supported"`, `"contradicted"` or `"inconclusive"`.
//
// <details><summary>Hint</summary>
//
// One verdict needs `every`, and another `some`.
//
// </details>

// %% nbgrader={"grade_id":"verdict","solution":true,"grade":false,"locked":false,"schema_version":3}
function verdict(intervals: [number, number][]): string {
  // BEGIN SOLUTION
  if (intervals.every(([low]) => low > 0)) return "supported";
  return intervals.some(([, high]) => high < 0) ? "contradicted" : "inconclusive";
  // END SOLUTION
}

// %% nbgrader={"grade_id":"verdict-check","solution":false,"grade":true,"locked":true,"points":1,"schema_version":3}
await check("verdict", verdict);

// %% [markdown]
// The library adds one thing. Each contrast is a separate chance to contradict a claim by luck, so a
// contradiction must survive Holm's correction. Support needs none, since it already asks all of them to pass.
//
// "Inconclusive" can mean too noisy to tell, or too small to matter. So each contrast also gets a **finding**. It
// is _better_ or _worse_ if its 95% interval leaves out zero. Otherwise it is _equivalent_ if its 90% interval lies
// within a **margin** of ±0.02, which is chapter 22's equivalence test, and _unresolved_ if not. That margin is
// wider than the paper's headline gains, so _equivalent_ does not rule them out.
//
// Rules like these protect you only if they come first. We chose every setting on the training and validation
// questions, fixed the seeds and the contrasts, and only then scored the test questions.
//
// ## 4. Experiment: three curricula, from scratch
//
// Our first policy is chapter 27's **reader**, a small network that answers by picking a piece of a retrieved
// memory. Begin where a curriculum should matter most, with a reader that knows nothing. This setting is built to
// show an effect. The data are generated, and only their LoCoMo half asks for dates, while only their
// LongMemEval half is rich in numbers. To keep the budgets equal, every arm gets 212 updates, which is one epoch
// of B.
//
// **Predict first.** Can C answer "When…?" questions, having seen none? Will B match both specialists, A and C?

// %% tags=["experiment"]
const dataset = await loadDataset({ data: "generated" });
const tested = [...dataset.locomo.test, ...dataset.longmemeval.test];

/** One row of F1 for each seed, one column for each question. */
function trainAndScore(
  arms: Record<string, Example[]>,
  questions: Example[],
  start: "scratch" | "warm",
) {
  return sweep({
    task: "Curricula",
    arms,
    seeds: 5,
    async run(examples, seed) {
      const reader = start === "warm" ? warmReader() : new Reader({ seed });
      const learningRate = start === "warm" ? readerTraining.optimizer.learningRate : 0.02;
      const optimizer = { ...readerTraining.optimizer, learningRate };
      await trainReader(reader, examples, { updates: 212, optimizer, seed });
      const answers = await answerAll(
        reader,
        questions.map((example) => example.query),
      );
      return answers.map((answer, j) => tokenF1(answer, questions[j].answer));
    },
  });
}

const curricula = {
  A: curriculum(dataset, "A"),
  B: curriculum(dataset, "B"),
  C: curriculum(dataset, "C"),
};
const scores = await trainAndScore(curricula, tested, "scratch");

// %% tags=["experiment"]
/** The interval for a table's mean over the questions that `keep` accepts. */
function over(
  table: number[][],
  questions: Example[],
  keep: (example: Example) => boolean,
): Interval {
  const kept = table.map((seed) => seed.filter((_, j) => keep(questions[j])));
  return crossedInterval(
    kept,
    questions.filter(keep).map((example) => example.conversation),
  );
}
const minus = (x: number[][], y: number[][]) =>
  x.map((seed, i) => seed.map((score, j) => score - y[i][j]));

const inLocomo = (example: Example): boolean => dataset.locomo.test.includes(example);
const slices: Record<string, (example: Example) => boolean> = {
  "LoCoMo format, all": inLocomo,
  "LoCoMo format, temporal": ({ type }) => type === "temporal",
  "LongMemEval format, all": (example) => !inLocomo(example),
  "LongMemEval format, knowledge-update": ({ type }) => type === "knowledge-update",
};

await showPlot(
  intervalPlot({
    title: "Three curricula from scratch (generated data, 5 seeds)",
    valueLabel: "Test F1, with 95% intervals over seeds and conversations",
    categories: Object.keys(slices),
    series: Object.entries(scores).map(([name, table]) => ({
      name,
      values: Object.values(slices)
        .map((keep) => over(table, tested, keep))
        .map((f1) => ({ ...f1, low: Math.max(0, f1.low), high: Math.min(1, f1.high) })),
    })),
  }),
);

const [overall, dates, other] = Object.values(slices).map((keep) =>
  over(minus(scores.A, scores.C), tested, keep),
);
claim("A leads C by more than 0.2 on dates, over the whole interval.", dates.low > 0.2);
claim(
  "That is over three times its lead on the LoCoMo format as a whole.",
  dates.mean > 3 * overall.mean,
);
claim("On average, C leads A by more than 0.04 on the LongMemEval format.", other.mean < -0.04);
const mixedMinusC = over(minus(scores.B, scores.C), tested, slices["LongMemEval format, all"]);
claim("There, C leads B too, by more than 0.03 on average.", mixedMinusC.mean < -0.03);

// %% [markdown]
// Each specialist learns what its questions reward. The overall gap between A and C is modest, and hides a far
// larger one on dates. This is the paper's central idea, in a setting made for it. But the mixture does not get
// the best of both: at this budget it stays close to A, which supplies most of its questions.
//
// What is left of all this with a policy that is already competent, and data that we did not design?
//
// ## 5. The real experiment
//
// These stored results come from `npx arl reproduce --data real`, which takes a few minutes on a laptop and writes
// a full report. Every arm begins from the **warm start**, a reader that has imitated good answers on generated
// conversations. Without RL, that is the base arm. In the table, EM is exact match, and BLEU1 is the share of an
// answer's words that are right, with a penalty for being too short.

// %%
const results = referenceResults("reader");
console.log(`LoCoMo: ${results.sources.locomo}\nLongMemEval: ${results.sources.longmemeval}`);
await showPlot(gainPlot(results));
showTable(armTable(results), { digits: 3 });

const { base, A, B, C } = results.arms;
claim(
  "On LoCoMo, A and B gain 0.003 to 0.007, with intervals above zero.",
  [A, B].every(({ locomo: { gain } }) => Math.abs(gain.mean - 0.005) < 0.002 && gain.ci[0] > 0),
);
claim(
  "The four other intervals include zero.",
  [C.locomo, A.longmemeval, B.longmemeval, C.longmemeval].every(
    ({ gain }) => gain.ci[0] < 0 && gain.ci[1] > 0,
  ),
);
claim(
  "The base arm is above 0.5 on LoCoMo's dates, and under 0.1 on temporal-reasoning.",
  base.locomo.byType.temporal.f1 > 0.5 &&
    base.longmemeval.byType["temporal-reasoning"].f1 < 0.1,
);

// %% [markdown]
// RL adds a little on LoCoMo: about 0.005 for A and for B. Each arm's own interval is far wider than that, so
// only pairing lets us see it. **Cross-validation**, which trains on four fifths of the training and validation
// questions and scores the rest in turn, had promised about three times as much. We picked the settings that did
// best there, and **the best of several noisy results is partly luck**, which is why test questions are kept for
// last.
//
// The last column is the authors' run with a 3-billion-parameter model, from their repository. Do not read our
// higher figures as a better agent. We keep whole memory banks, where they keep a third of the evidence. The
// reader is also built for dates and short facts, and nearly helpless where it must count or compare, as in
// LongMemEval's temporal-reasoning questions.
//
// Next come the gain on each question type, the gain as A grows, and the verdicts on six claims that we took from
// the paper.

// %%
await showPlot(typePlot(results));
await showPlot(sizePlot(results));
showTable(
  results.claims.map(({ id, statement, verdict }) => ({ claim: id, statement, verdict })),
);

const bMinusA = results.claims[0].contrasts.find(({ name }) => name === "B − A, LoCoMo")!;
claim(
  "All six claims are inconclusive.",
  results.claims.every((each) => each.verdict === "inconclusive"),
);
claim(
  "On LoCoMo, B and A are within 0.005 of each other, over the whole interval.",
  bMinusA.ci.every((end) => Math.abs(end) < 0.005),
);
claim(
  "No gain on a single type survives Holm's correction.",
  [A, B, C].every((arm) =>
    Object.values(arm).every(({ byType }) => Object.values(byType).every(({ p }) => p > 0.05)),
  ),
);
claim(
  "The gain on LoCoMo at least doubles from 60 questions to 152.",
  A.locomo.gain.mean > 2 * results.controls["A-60"].locomo.gain.mean,
);

// %% [markdown]
// None of the six claims is supported, and none is contradicted. The intervals still say a good deal. On LoCoMo,
// any advantage of the mixture over A is below 0.005. More LoCoMo questions, with the updates that they bring, do
// help. A few types look tempting in the plot, but none survives the correction.
//
// The controls with equal updates address the confound of section 1:

// %%
const equalUpdates = { A: results.controls["A-equal"], B, C: results.controls["C-equal"] };
await showPlot(
  intervalPlot({
    title: "Every arm with 424 updates (real data, 5 seeds)",
    valueLabel: "Test F1 minus the base arm's, with 95% interval",
    categories: ["LoCoMo", "LongMemEval"],
    series: Object.entries(equalUpdates).map(([name, { locomo, longmemeval }]) => ({
      name,
      values: [locomo, longmemeval].map(({ gain: { mean, ci } }) => ({
        mean,
        low: ci[0],
        high: ci[1],
      })),
    })),
    reference: 0,
  }),
);
claim(
  "Given B's updates, A's mean gain is at least B's on both benchmarks.",
  equalUpdates.A.locomo.f1 >= B.locomo.f1 && equalUpdates.A.longmemeval.f1 >= B.longmemeval.f1,
);

// %% [markdown]
// Given as many updates, A does as well as B, so nothing here is to the credit of mixing. Why so little, after
// section 4? There, the curriculum was all that the reader had. Here the warm start knows most of what its
// features can express, and a few hundred groups, half of them with zero variance, barely move it. And a
// curriculum cannot draw out a skill that the policy lacks, such as counting the days between two events.
//
// ## 6. The same with a language model
//
// The paper trains a pretrained model, so we do too. `npx arl reproduce --policy lm --data real` gives
// SmolLM2-135M-Instruct three memories and asks for an answer of at most 12 tokens. GRPO trains a LoRA adapter
// (chapter 07), a few extra weights beside the frozen ones, with the reward, the curricula and the test questions
// of section 5. The adapter is an **activated LoRA**: it acts only on the answer, so every run can share one
// reading of each prompt. We fixed 16 seeds in advance, after a pilot of three on the same test questions, whose
// scores are not counted here. These are the stored results.

// %%
const lm = referenceResults("lm-135m");
await showPlot(gainPlot(lm));
claim(
  "Every curriculum beats the base arm on both benchmarks, over the whole interval.",
  [lm.arms.A, lm.arms.B, lm.arms.C].every((arm) =>
    Object.values(arm).every(({ gain }) => gain.ci[0] > 0),
  ),
);

// %% [markdown]
// Here RL plainly helps. The mixture takes F1 from 0.232 to 0.281 on LoCoMo, and from 0.202 to 0.247 on
// LongMemEval. Even C gains on LoCoMo, though it never saw a LoCoMo question, so some of the gain is skill that any
// question teaches. What skill? Here is arm B, under seed 0, on the first question of each type in the generated
// data.

// %%
const answers = referenceAnswers();
showTable(
  answers.filter(({ type }, j) => j === answers.findIndex((each) => each.type === type)),
);
const [wordsBefore, wordsAfter] = (["before", "after"] as const).map((when) =>
  mean(answers.map((each) => each[when].split(" ").length)),
);
claim(
  `Over all ${answers.length} questions, training shortens the answers by more than a quarter.`,
  wordsAfter < 0.75 * wordsBefore,
);

// %% [markdown]
// It has learned to drop the opening words of a sentence, and token F1 rewards that. In these examples it still
// does not add up or work out a date. A gain in F1 is not all a gain in memory.
//
// ### The six claims
//
// The plot has every contrast in F1, with the paper's own figure where it gives one. The paper's gains are over
// "the baseline", which may be the base arm or arm A, so both are marked.
//
// Two controls appear in it: B-unfiltered is B without chapter 28's noise filter, and A-60 is A with 60 questions.
// The _spread_ is the gap between the best and the worst arm, averaged over question types. Small groups differ by
// luck alone, so we subtract the spread that remains when the types, or the arms, are shuffled.

// %%
await showPlot(claimPlot(lm));
showTable(lm.claims.map(({ id, statement, verdict }) => ({ claim: id, statement, verdict })));

const contrasts = lm.claims.flatMap((each) => each.contrasts);
const findingOf = (name: string) => contrasts.find((each) => each.name === name)!.finding;
claim(
  "B is equivalent to A on LoCoMo, and better on LongMemEval.",
  findingOf("B − A, LoCoMo") === "equivalent" && findingOf("B − A, LongMemEval") === "better",
);
claim(
  "The noise filter is equivalent to none, and only the claim about size is supported.",
  findingOf("B − B-unfiltered, training reward") === "equivalent" &&
    lm.claims.every(
      ({ id, verdict }) => (verdict === "supported") === (id === "size-threshold"),
    ),
);

// %% [markdown]
// **Mixing helps on the benchmark that it adds, and costs nothing on the other.** On LongMemEval, B − A is
// +0.023 [+0.012, +0.034]. On LoCoMo it is +0.005 [−0.002, +0.012]: too small to matter, although the interval
// just reaches the paper's 0.012. So "B is best on both" is inconclusive as a verdict, and the findings say which
// half holds. Remember the confound, though. B also makes more updates than A, and only the reader had a control
// for that.
//
// The last three claims need controls, which have 8 seeds. The noise filter changes the training reward by
// +0.004 [−0.005, +0.014], which is equivalent to no change. Exact match leaves 91% of groups with zero variance,
// against 36% under F1: nearly the collapse that the paper reports, though not clearly past our bar of 90%. The
// claim about size is supported, since 60 questions shift one type, and 152, with their extra updates, beat both
// 60 and the base arm. But 60 already gain +0.029 [+0.015, +0.043] on LoCoMo as a whole, so we see no threshold. A
// test that is fixed in advance can still be too kind, and then you say so.
//
// ### Had we run three seeds
//
// Many papers run three seeds, or one. Draw three of our 16, and publish the arm with the best mean.
//
// **Predict first.** How often is that arm not B? And how often do the three seeds support "B is best" on that
// benchmark, by your own `pairedError` and `verdict`? Here the pairs are seeds, and not questions.

// %% tags=["experiment"]
const { answer: errorOf } = await passingAnswer("paired-error", pairedError);
const { answer: verdictOn } = await passingAnswer("verdict", verdict);
const seedsDrawn = 3;
const studentsT = 4.3; // For three seeds. For five it is 2.78, and for eight 2.36.
const trainedArms = ["A", "B", "C"] as const;

function publish(benchmark: "locomo" | "longmemeval", random: Random) {
  const drawn = random.shuffled(range(lm.seeds.length)).slice(0, seedsDrawn);
  const [a, b, c] = trainedArms.map((arm) =>
    drawn.map((seed) => lm.arms[arm][benchmark].bySeed[seed]),
  );
  const intervals = [a, c].map((rival): [number, number] => {
    const [gap, reach] = [mean(b) - mean(rival), studentsT * errorOf(b, rival)];
    return [gap - reach, gap + reach];
  });
  const means = [a, b, c].map(mean);
  return { winner: trainedArms[means.indexOf(Math.max(...means))], says: verdictOn(intervals) };
}

const [onLocomo, onLongMemEval] = (["locomo", "longmemeval"] as const).map((benchmark) => {
  const papers = range(2000).map((paper) => publish(benchmark, new Random(paper)));
  const wins = (arm: string) => mean(papers.map(({ winner }) => Number(winner === arm)));
  const supported = mean(papers.map(({ says }) => Number(says === "supported")));
  return { "A wins": wins("A"), "B wins": wins("B"), "C wins": wins("C"), supported };
});
showTable(
  [
    { benchmark: "LoCoMo", ...onLocomo },
    { benchmark: "LongMemEval", ...onLongMemEval },
  ],
  { caption: `Shares of 2,000 draws of ${seedsDrawn} seeds`, digits: 2 },
);
claim("On LoCoMo, over 15% of the draws name A.", onLocomo["A wins"] > 0.15);
claim('On LongMemEval, fewer than a tenth support "B is best".', onLongMemEval.supported < 0.1);

// %% [markdown]
// On LoCoMo, nearly one paper in four would have named A, and the rest B, for a gap too small to matter. On
// LongMemEval, 16 seeds show that B is best, though only just against C, and three almost never can. So a few
// seeds can both name a winner by luck and miss a real one. Unlike the library's, these intervals take the
// questions as fixed.
//
// ### Size, and other departures
//
// Does this hold for a larger model? We ran the same settings with SmolLM2-360M, under three seeds, and with
// SmolLM2-1.7B, under one. Besides the paper's, two still larger runs are public: the authors' earlier one with 3
// billion parameters, and one with 7 billion from a fork of their repository, which tunes all the weights. In both,
// A is ahead of B on LoCoMo.

// %%
const bySize = [lm, referenceResults("lm-360m"), referenceResults("lm-1.7b")];
await showPlot(modelSizePlot(bySize));
claim(
  "On both benchmarks, each larger SmolLM2 gains less from B, and starts above where the one before ends.",
  (["locomo", "longmemeval"] as const).every((benchmark) =>
    bySize.slice(1).every(({ arms: larger }, j) => {
      const smaller = bySize[j].arms.B[benchmark];
      return (
        larger.B[benchmark].gain.mean < smaller.gain.mean &&
        larger.base[benchmark].f1 > smaller.f1
      );
    }),
  ),
);
console.log(`The authors' run: ${publishedResults().source}`);
showTable(departuresOf(lm).map((departure) => ({ "Departure from the paper": departure })));

// %% [markdown]
// The gains shrink as the model grows, and the next size up, untrained, scores above the trained one before it.
// The mixture's lead over A does not show again either: on LongMemEval, B − A is −0.001 [−0.015, +0.013] for the
// middle model, and +0.010 [−0.012, +0.032] for the largest. So our finding is about one small model. But do not
// conclude that large models learn less. Our settings were chosen for the smallest, one seed's interval is too
// narrow, and the published runs differ from ours in much besides size.
//
// The table lists our departures from the paper. A reproduction owes its reader such a list, and the library works
// ours out from the run's settings. We measured the largest. On arm A and LoCoMo's validation questions, under three
// seeds, the paper's plain LoRA differs from our activated one by −0.048 [−0.097, +0.002]. That is no sign that ours
// is worse, though it had an advantage: the learning rate was chosen for it, on those questions.
//
// ### Train it yourself
//
// This is a short run, of 60 updates on generated questions. The cell shows a stored run. With `live = true`, it
// downloads the model (270 MB), and takes one to three minutes. Each update is on another question, so the reward
// on the progress bar jumps about.

// %% tags=["experiment"]
const live = false;
const shortRun = await storedRun("29-memory-agent", {
  live,
  async run({ model, small }) {
    const [updates, questions] = small ? [1, 1] : [60, 24];
    const asked = dataset.locomo.validation.slice(0, questions);
    const queries = asked.map(({ query }) => query);
    const agent = new MemoryAgent(model, lmPresets.cpu);
    const adapter = agent.newAdapter(0);

    const progress = progressBar("Answering, training, and answering again", updates + 2);
    const before = await agent.answer(queries);
    progress.advance();
    await agent.train(adapter, curricula.A, {
      updates,
      seed: 0,
      quiet: true,
      onUpdate: ({ reward }) => progress.advance(1, `reward ${reward.toFixed(2)}`),
    });
    const after = await agent.answer(queries, adapter);
    progress.advance();
    progress.finish();
    return asked.map(({ query: { question }, answer }, j) => ({
      question,
      answer,
      before: before[j],
      after: after[j],
    }));
  },
});
const changed = shortRun.filter(({ before, after }) => before !== after);
showTable(changed.slice(0, 5), {
  caption: `The first of the ${changed.length} answers that changed, out of ${shortRun.length}`,
});
claim(
  "Training changed at least a sixth of the answers.",
  changed.length >= shortRun.length / 6,
);

// %% [markdown]
// ## 7. Your variation
//
// Change the two curricula below, or the start, and run the cell. As given, it asks whether training on dates
// alone costs anything elsewhere. Write down your contrast and your prediction before you look. It scores
// validation questions, so you can try many ideas and keep the test questions for the last.

// %% tags=["experiment"]
const runVariation = false; // Change this to true.
if (runVariation) {
  const usual = curriculum(dataset, "A");
  const mine = usual.filter(({ type }) => type === "temporal");
  const questions = dataset.locomo.validation;
  const tables = await trainAndScore({ usual, mine }, questions, "warm");
  const difference = minus(tables.mine, tables.usual);
  showTable([
    { questions: "dates", ...over(difference, questions, ({ type }) => type === "temporal") },
    {
      questions: "the rest",
      ...over(difference, questions, ({ type }) => type !== "temporal"),
    },
  ]);
}

// %% [markdown]
// With the benchmarks fetched, `loadDataset({ data: "real" })` in section 4 puts the same cell on real questions.
// `npx arl capstone` compares curricula on conversations of your own.
//
// ## What this does not show
//
// - **That the paper is wrong where we do not support it.** Its policy is Qwen2.5-7B-Instruct, which can count,
//   compare dates and rephrase. Ours has about a fiftieth of its weights.
// - **The same protocol.** Section 6 lists the differences. The reader shares most of them, and sees 20 memories.
// - **That the gains carry over to new people.** LoCoMo's training and test questions share their ten
//   conversations. `--split conversation` keeps them apart.
// - **Luck in the training set.** Every seed trains on the same questions, so the intervals do not count it.
//
// ## Written question (20 minutes)
//
// Design a variation that tests one explanation of a result in section 5. In about 200 words, state the arms,
// what is held equal, the contrast and the rule for its verdict, and a confound that remains. Then run it, on
// generated data if need be, and report the interval, whatever it says.
//
// Afterwards, `revealSolution("own-variation")` shows a model answer.

// %% [markdown] nbgrader={"grade_id":"own-variation","solution":true,"grade":true,"locked":false,"points":5,"schema_version":3}
// BEGIN SOLUTION
// One good design among many. Explanation: what LoCoMo's questions teach comes mostly from their date questions.
//
// Arms: A with its date questions removed, and A with as many questions removed at random. Both get the same
// start, the same five seeds, 212 updates and the same settings, so they differ in which questions they lose
// and not in how many.
//
// Contrast: the second arm minus the first, paired on the LoCoMo validation questions, with an interval over seeds
// and conversations. The explanation is supported if the interval lies above zero, contradicted if it lies below,
// and otherwise inconclusive. There is one contrast, so no correction. Anything that I notice per type afterwards
// is a new hypothesis and not a result.
//
// A confound remains: date questions are also the ones that the reader most often gets partly right, so removing
// them leaves more zero-variance groups. I would report each arm's share of those beside the result.
//
// _Marks: one each for arms that differ in one thing, an equal budget, a contrast and rule stated in advance, a
// real confound, and an interval reported with a verdict that follows the rule. An inconclusive result loses
// nothing._
// END SOLUTION

// %% [markdown]
// Back to the [course map](course-map.ipynb).
