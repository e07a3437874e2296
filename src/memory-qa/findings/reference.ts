// The results that ship with the course: our runs on the real benchmarks, and those that others published.
import { z } from "zod";
import { packageRoot } from "../../host/package.js";
import { join } from "../../host/paths.js";
import { readJson } from "../../io/json-file.js";
import { benchmarkNames } from "../benchmarks/types.js";
import { armNames } from "../experiment/plan.js";
import { readResults, type Results } from "./results.js";

const inData = (...parts: string[]): string => join(packageRoot, "data", ...parts);
const [arm, benchmark] = [z.enum(armNames), z.enum(benchmarkNames)];

const overallSchema = z.object({
  version: z.literal(1),
  source: z.string(),
  arms: z.record(arm, z.record(benchmark, z.object({ f1: z.number() }))),
});
export type OverallScores = z.output<typeof overallSchema>;

const publishedSchema = overallSchema.extend({
  arms: z.record(
    arm,
    z.record(benchmark, z.object({ f1: z.number(), byType: z.record(z.string(), z.number()) })),
  ),
});

const answersSchema = z.object({
  version: z.literal(1),
  answers: z.array(z.record(z.enum(["type", "question", "answer", "before", "after"]), z.string())),
});

/** The reader's run, or that of a SmolLM2. "lm-cpu" is the three-seed pilot that gave "lm-135m" its size. */
export function referenceResults(name: "reader" | "lm-cpu" | "lm-135m" | "lm-360m" | "lm-1.7b"): Results {
  return readResults(inData("results", name));
}

/** What SmolLM2-135M says to generated questions, `before` training and `after` arm B under seed 0. */
export function referenceAnswers(): z.output<typeof answersSchema>["answers"] {
  return readJson(answersSchema, inData("results", "lm-135m", "answers.json")).answers;
}

/** The authors' own F1, by arm, benchmark and type. */
export function publishedResults(): z.output<typeof publishedSchema> {
  return readJson(publishedSchema, inData("published.json"));
}

/** F1 with a model of the paper's size, from a fork of the authors' repository. */
export function forkResults(): OverallScores {
  return readJson(overallSchema, inData("published-7b.json"));
}
