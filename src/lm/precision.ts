// How exactly a frozen matrix is multiplied. Everything else is float32 always: sums, attention, LoRA and the optimiser.
import { z } from "zod";
import { architecture } from "../host/process.js";
import { ready } from "../runtime/backend.js";
import { instructionSet } from "../runtime/kernels/runner.js";

export const precisions = ["float32", "bfloat16", "int8"] as const;
export type Precision = (typeof precisions)[number];

export const precisionSchema = z.enum(precisions);
export const precisionChoiceSchema = z.enum([...precisions, "fastest"]);
export type PrecisionChoice = z.output<typeof precisionChoiceSchema>;

/** The fastest is bfloat16 where the processor has instructions for it, and int8 where it has only integers'. */
export async function resolvePrecision(choice: PrecisionChoice): Promise<Precision> {
  if (choice !== "fastest") return choice;
  await ready();
  const set = instructionSet();
  if (set === "amx" || set === "avx512-bf16") return "bfloat16";
  return set === "wasm" || (set && architecture === "x64") ? "int8" : "float32";
}
