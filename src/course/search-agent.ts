// The agent that opens the course: SmolLM2 on the task tool-search, trained as `arl train` trains it.
import { z } from "zod";
import { toolSearch } from "../agents/tasks/tool-search.js";
import type { Transcript } from "../display/transcript.js";
import { packageRoot } from "../host/package.js";
import { join } from "../host/paths.js";
import { readJson } from "../io/json-file.js";
import { validateOptions } from "../io/validate.js";
import { inScratchFolder } from "../io/write.js";
import { resolvePrecision } from "../lm/precision.js";
import type { Random } from "../runtime/random.js";
import { jobOf, planAgent } from "../tasks/agent/plan.js";
import { trainResults } from "../tasks/agent/results.js";
import { runAgent } from "../tasks/agent/run.js";
import { sourceOf } from "../tasks/agent/source.js";
import { courseModel } from "./stored-run.js";

export interface SearchAgentScores {
  seed: number;
  /** The share of the held-out questions that it answers rightly, after the warm start and before RL. */
  before: number;
  /** The same after RL. */
  after: number;
  /** For each update, the share of its rollouts that answered rightly. */
  curve: number[];
}

export interface SearchAgentRun extends SearchAgentScores {
  /** The first four held-out problems, whatever their scores. Each is a pair: before RL, and after. */
  transcripts: [before: Transcript, after: Transcript][];
}

const estimate = z.object({ mean: z.number() }).transform(({ mean }) => mean);
/** From a seed's entry in results.json. */
const scoresSchema = z.object({
  seed: z.int(),
  before: estimate,
  after: estimate,
  curve: z.object({ "reward/correct": z.array(z.number()) }).transform((curves) => curves["reward/correct"]),
});

/** The stored seeds of `arl train --task tool-search --seeds 3`. */
export function searchAgentScores(): SearchAgentScores[] {
  const file = join(packageRoot, "data", "results", "tool-search", "results.json");
  return readJson(z.object({ seeds: z.array(scoresSchema) }), file).seeds;
}

const optionsSchema = z.object({ seed: z.int().min(0), small: z.boolean().default(false) });

const smallTask = {
  ...toolSearch,
  demonstrations: (random: Random) => toolSearch.demonstrations!(random).slice(0, 1),
};
const smallSettings = { steps: 1, groups: 1, groupSize: 2, testSize: 1, warmStart: { epochs: 1 } };

/** Trains one seed, and keeps no files. `small` takes the same path with the least work, and learns nothing. */
export async function trainSearchAgent(options: { seed: number; small?: boolean }): Promise<SearchAgentRun> {
  const { seed, small } = validateOptions(optionsSchema, options, "trainSearchAgent");
  const request = {
    source: await sourceOf(small ? (smallTask as Parameters<typeof sourceOf>[0]) : "tool-search"),
    model: courseModel,
    settings: { ...(small && smallSettings), precision: await resolvePrecision("fastest") },
  };
  const plan = await planAgent(request);
  const job = await jobOf(plan, seed);
  const run = await inScratchFolder("search-agent", (out) => runAgent({ kind: "agent", job, request, out }));
  const { seeds } = await trainResults(plan, [job], [run]);

  const transcripts: SearchAgentRun["transcripts"] = [];
  for (const [problem, { transcript }] of run.before.entries()) {
    const group = String(problem + 1);
    if (transcript)
      transcripts.push([
        { ...transcript, group, label: "Before RL" },
        { ...run.after[problem].transcript!, group, label: "After RL" },
      ]);
  }
  return { ...scoresSchema.parse(seeds[0]), transcripts };
}
