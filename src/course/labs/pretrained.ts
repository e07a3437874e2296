// A lab's experiment on SmolLM2. It shows a stored run at once, and trains live when asked.
import { z } from "zod";
import { linePlot, type LinePlotOptions } from "../../display/figures.js";
import { showPlot } from "../../display/plot.js";
import { progressBar } from "../../display/progress.js";
import { showTable } from "../../display/table.js";
import { transcriptSchema } from "../../display/transcript.js";
import { displayTranscripts } from "../../display/transcript-view.js";
import { exists } from "../../host/files.js";
import { packageRoot } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { settings } from "../../host/process.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { validate } from "../../io/validate.js";
import { writeWhole } from "../../io/write.js";
import { Adapter } from "../../lm/lora.js";
import type { ChatTokenizer, LanguageModel } from "../../lm/model.js";
import { precisionSchema } from "../../lm/precision.js";
import { range } from "../../runtime/collections.js";
import { yieldToEventLoop } from "../../runtime/interrupt.js";
import { Random } from "../../runtime/random.js";
import { mean } from "../../stats/describe.js";
import { gainEstimate } from "../../stats/scores.js";
import { courseModel, withCourseModel } from "../stored-run.js";
import { attemptSchema, attemptTranscript } from "./attempts.js";
import { languageNetwork } from "./language-network.js";
import type { Attempt, LanguageNetwork } from "./language-pieces.js";

interface Setting {
  model: LanguageNetwork;
  tokenizer: ChatTokenizer;
  random: Random;
}

type Gain = { mean: number; low: number; high: number };
type Scored = Attempt & { scores: Record<string, number> };

export interface PretrainedExperiment {
  /** Trains one seed here and now, and shows it beside the stored ones. */
  live: boolean;
  /** Whose code that is. */
  legend: string;
  updates: number;
  /** Trains `model`, and yields each update's groups. */
  train(
    setting: Setting & { reference: LanguageNetwork; updates: number },
  ): Iterable<Attempt[][]> | AsyncIterable<Attempt[][]>;
  /** Plays `count` held-out problems, drawn from `random`, and gives each one's named scores. */
  test(setting: Setting & { count: number }): Scored[] | Promise<Scored[]>;
}

const [heldOut, shownProblems] = [60, 2];

const scores = z.record(z.string(), z.number());
export const testSchema = z.object({ scores: z.array(scores), transcripts: z.array(transcriptSchema) });
const seedSchema = z.object({
  precision: precisionSchema.default("float32"),
  seconds: z.number(),
  rewards: z.array(z.number()),
  before: testSchema,
  after: testSchema,
});
const storedSchema = z.object({ model: z.string(), seeds: z.array(seedSchema) });
type SeedRun = z.output<typeof seedSchema>;

export const storedRunFolder = join(packageRoot, "data", "results", "labs");

/**
 * Shows the stored run of this name, and gives each score's gain on held-out problems. Live, they are your run's.
 * Under ARL_PRETRAINED=small it also trains for one update, and under ARL_PRETRAINED=record it adds the next seed to the stored run.
 */
export async function pretrainedExperiment(
  name: string,
  experiment: PretrainedExperiment,
): Promise<Record<string, Gain>> {
  const { live, legend, updates } = validate(
    z.object({ live: z.boolean(), legend: z.string(), updates: z.int().min(1) }),
    experiment,
    "pretrainedExperiment",
  );
  const mode = settings.ARL_PRETRAINED;
  const file = join(storedRunFolder, `${name}.json`);
  if (!exists(file) && mode !== "record") throw new InputError(`There is no stored run "${name}".`);
  const seeds = exists(file) ? readJson(storedSchema, file).seeds : [];
  if (mode === "small") await runSeed(experiment, 0, 1, shownProblems);
  if (mode === "record") {
    seeds.push(await runSeed(experiment, seeds.length, updates, heldOut));
    await writeWhole(file, [JSON.stringify({ model: courseModel, seeds }), "\n"]);
  }
  const own = live ? await runSeed(experiment, 0, updates, heldOut) : undefined;

  const curve = (label: string, { rewards }: SeedRun): LinePlotOptions["series"][number] => ({
    name: label,
    x: range(rewards.length),
    y: rewards,
  });
  const series = [
    ...(own ? [curve(legend, own)] : []),
    ...seeds.map((run, seed) => curve(`Stored, seed ${seed}`, run)),
  ];
  await showPlot(
    linePlot({ title: "SmolLM2-135M in training", xLabel: "Update", yLabel: "Mean reward", series }),
  );
  const stored = showScores(
    seeds,
    `Stored run of the solutions, and not of your code: ${seeds.length} seeds`,
  );
  const gains = own ? showScores([own], `${legend}: one seed`) : stored;
  const { before, after } = own ?? seeds[0];
  displayTranscripts([
    ...before.transcripts.map((each) => ({ ...each, label: "Before" })),
    ...after.transcripts.map((each) => ({ ...each, label: "After" })),
  ]);
  return gains;
}

function showScores(runs: readonly SeedRun[], whose: string): Record<string, Gain> {
  const problems = runs[0].before.scores;
  const columns = (stage: "before" | "after", name: string): number[][] =>
    runs.map((run) => run[stage].scores.map((each) => each[name]));
  const measured = Object.keys(runs[0].before.scores[0]).map((name) => {
    const [before, after] = [columns("before", name), columns("after", name)];
    const estimate = gainEstimate(before, after);
    const gain = { mean: estimate.mean, low: estimate.ci[0], high: estimate.ci[1] };
    return { name, before: mean(before.flat()), after: mean(after.flat()), gain };
  });
  showTable(
    measured.map(({ name, before, after, gain }) => ({
      Score: name,
      Before: before,
      After: after,
      "Gain, from": gain.low,
      to: gain.high,
    })),
    {
      caption: `${whose} in ${runs[0].precision}, on ${problems.length} held-out problems, with 95% intervals`,
      digits: 2,
    },
  );
  return Object.fromEntries(measured.map(({ name, gain }) => [name, gain]));
}

function runSeed(
  experiment: PretrainedExperiment,
  seed: number,
  updates: number,
  count: number,
): Promise<SeedRun> {
  return withCourseModel(async (base, precision) => {
    const startedAt = performance.now();
    const [reference, model] = [
      languageNetwork(base),
      languageNetwork(base, new Adapter(base.decoder.config, { seed })),
    ];
    const progress = progressBar("Training SmolLM2", updates);
    try {
      const before = await tested(experiment, base, reference, count);
      const rewards: number[] = [];
      const setting = { model, reference, tokenizer: base.tokenizer, updates, random: new Random(seed) };
      for await (const groups of experiment.train(setting)) {
        const attempts = validate(
          z.array(z.array(attemptSchema).min(1)).min(1),
          groups,
          "What train yielded",
        ).flat();
        rewards.push(mean(attempts.map(({ reward }) => reward)));
        progress.advance(1, `reward ${rewards.at(-1)!.toFixed(2)}`);
        await yieldToEventLoop();
      }
      const after = await tested(experiment, base, model, count);
      return {
        precision,
        seconds: Math.round((performance.now() - startedAt) / 1000),
        rewards,
        before,
        after,
      };
    } finally {
      progress.finish();
    }
  });
}

async function tested(
  experiment: PretrainedExperiment,
  { tokenizer }: LanguageModel<ChatTokenizer>,
  model: LanguageNetwork,
  count: number,
): Promise<SeedRun["before"]> {
  const played = await experiment.test({ model, tokenizer, count, random: new Random("held out") });
  const attempts = validate(
    z.array(attemptSchema.safeExtend({ scores })).length(count),
    played,
    "What test returned",
  );
  return {
    scores: attempts.map((each) => each.scores),
    transcripts: attempts
      .slice(0, shownProblems)
      .map((each, at) => attemptTranscript(each, tokenizer, String(at + 1))),
  };
}
