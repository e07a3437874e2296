// "fastest" depends on the processor. A run that is resumed on another must go on as it began.
import { z } from "zod";
import { exists } from "../../host/files.js";
import { join } from "../../host/paths.js";
import { formats, laterFormat } from "../../io/formats.js";
import { readJson } from "../../io/json-file.js";
import { writeWhole } from "../../io/write.js";
import { type Precision, type PrecisionChoice, precisionSchema, resolvePrecision } from "../precision.js";

const fileSchema = z.object({
  version: z.literal(formats.precision, laterFormat),
  precision: precisionSchema,
});
const fileIn = (out: string): string => join(out, "runs", "precision.json");

/** For the runs in the folder `out`. `gpu` says that they will run on one, and not on this machine. */
export async function precisionFor(out: string, choice: PrecisionChoice, gpu?: boolean): Promise<Precision> {
  if (choice !== "fastest") return choice;
  if (exists(fileIn(out))) return readJson(fileSchema, fileIn(out)).precision;
  return gpu ? "float32" : resolvePrecision(choice);
}

export async function keepPrecision(out: string, precision: Precision): Promise<void> {
  await writeWhole(fileIn(out), [JSON.stringify({ version: formats.precision, precision }), "\n"]);
}
