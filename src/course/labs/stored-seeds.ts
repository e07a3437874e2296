// Lets a chapter show what a lab's stored run of SmolLM2 learned, without training again.
import { z } from "zod";
import type { Transcript } from "../../display/transcript.js";
import { exists } from "../../host/files.js";
import { join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { storedRunFolder, testSchema } from "./pretrained.js";

/** For one seed: the named scores of every held-out problem, and the transcripts of the first few. */
export type StoredSeed = Record<
  "before" | "after",
  { scores: Record<string, number>[]; transcripts: Transcript[] }
>;

const runSchema = z.object({ seeds: z.array(z.object({ before: testSchema, after: testSchema })) });

/** The held-out tests, before and after training, of a lab's stored run such as "lab-5-shown-test". */
export function storedLabSeeds(name: string): StoredSeed[] {
  const file = join(storedRunFolder, `${name}.json`);
  if (!exists(file)) throw new InputError(`There is no stored run "${name}".`);
  return readJson(runSchema, file).seeds;
}
