// A chapter's section on SmolLM2. It shows a stored run at once, and runs live when asked.
import { z } from "zod";
import { freeingTensors } from "../ablation/tensor-gc.js";
import { downloadProgress } from "../display/downloads.js";
import { display } from "../display/output.js";
import { exists } from "../host/files.js";
import { packageRoot } from "../host/package.js";
import { join } from "../host/paths.js";
import { settings } from "../host/process.js";
import { InputError } from "../io/errors.js";
import { readJson } from "../io/json-file.js";
import { validate } from "../io/validate.js";
import { writeWhole } from "../io/write.js";
import { loadModel } from "../lm/files/pretrained.js";
import type { ChatTokenizer, LanguageModel } from "../lm/model.js";
import { type Precision, precisionSchema, resolvePrecision } from "../lm/precision.js";

export const courseModel = "HuggingFaceTB/SmolLM2-135M-Instruct";

/** Lends SmolLM2 at this processor's fastest precision. It is freed afterwards, with whatever tensors `use` left. */
export function withCourseModel<Result>(
  use: (model: LanguageModel<ChatTokenizer>, precision: Precision) => Promise<Result>,
): Promise<Result> {
  return freeingTensors(async () => {
    const precision = await resolvePrecision("fastest");
    const model = await loadModel(courseModel, { precision, onDownload: downloadProgress });
    try {
      return await use(model, precision);
    } finally {
      model.dispose();
    }
  });
}

export interface StoredRunOptions<Result> {
  /** Downloads the model if need be, and calls `run` here and now. */
  live: boolean;
  /** Gives plain JSON, such as scores and transcripts. `small` asks for the least work that takes the same path. */
  run(setting: { model: LanguageModel<ChatTokenizer>; small: boolean }): Promise<Result>;
}

const runSchema = z.object({ model: z.string(), precision: precisionSchema, result: z.json() });

/**
 * Gives what `run` gave when the chapter was written, or live what it gives now, and says which.
 * Under ARL_PRETRAINED=small it also makes a small run, and under ARL_PRETRAINED=record it stores a run that is missing.
 */
export async function storedRun<Result>(name: string, options: StoredRunOptions<Result>): Promise<Result> {
  const { live } = validate(z.object({ live: z.boolean(), run: z.function() }), options, "storedRun");
  const make = (small: boolean): Promise<z.output<typeof runSchema>> =>
    withCourseModel(async (model, precision) => {
      const result = await options.run({ model, small });
      // A live result goes through JSON too, so that the cells after it see one shape.
      const plain: unknown = JSON.parse(JSON.stringify({ model: courseModel, precision, result }));
      return validate(runSchema, plain, `storedRun("${name}")`);
    });

  const file = join(packageRoot, "data", "results", "chapters", `${name}.json`);
  const mode = settings.ARL_PRETRAINED;
  if (mode === "small") await make(true);
  if (mode === "record" && !exists(file)) await writeWhole(file, `${JSON.stringify(await make(false))}\n`);
  if (!live && !exists(file)) throw new InputError(`There is no stored run "${name}".`);

  const { precision, result } = live ? await make(false) : readJson(runSchema, file);
  const whose = live ? "Your own run" : "A stored run";
  display({ "text/plain": `${whose} of SmolLM2-135M-Instruct, in ${precision}.` });
  return result as Result;
}
