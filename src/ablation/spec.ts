// A sweep as a user writes it: in a cell, in flags, or in a JSON or YAML file.
import { z } from "zod";
import { dirname, resolve } from "../host/paths.js";
import { types } from "../host/values.js";
import { InputError } from "../io/errors.js";
import { formats, laterFormat } from "../io/formats.js";
import { isObject } from "../io/json-records.js";
import type { MaybeAsync } from "../io/returned.js";
import { isPlainObject } from "../io/run-identity.js";
import { validate } from "../io/validate.js";
import { nearest } from "../io/words.js";
import { parseYaml, readYaml } from "../io/yaml.js";
import type { AdvantageFunction, RecipeInput, SurrogateFunction } from "../rl/recipe.js";
import type { RewardFunction } from "./config.js";
import { namesModule } from "./modules.js";
import type { Task } from "./task.js";

/**
 * A key's values, which then label the arms, or its values under labels of your own. An object puts labels that
 * are whole numbers first, so give those in a Map.
 */
type Levels<Value> = readonly Value[] | Readonly<Record<string, Value>> | ReadonlyMap<string | number, Value>;

/** The keys whose functions are worth a type. A string is a named choice, or a module: "./mine.ts#name". */
interface Typed {
  recipe: string | RecipeInput;
  advantage: string | Exclude<RecipeInput["advantage"], AdvantageFunction> | AdvantageFunction;
  surrogate: string | Exclude<RecipeInput["surrogate"], SurrogateFunction> | SurrogateFunction;
  reward: string | MaybeAsync<RewardFunction>;
}

export interface Sweep {
  /** A task's name, a module that exports a task, or a task. */
  task: string | Task<never> | Task<object>;
  /** Every combination of these is an arm. The first arm is the one that the others are compared with. */
  vary?: { [Name in keyof Typed]?: Levels<Typed[Name]> } & Record<string, Levels<unknown> | undefined>;
  /** The same for every arm. */
  set?: Partial<Typed> & Record<string, unknown>;
  /** A count n, for the seeds 0 to n - 1, or a list. Default 5. */
  seeds?: number | readonly number[];
  /** The budget: every arm samples as many episodes as this many updates of the first arm do. */
  steps?: number;
  title?: string;
}

const levels = z.union(
  [
    z.array(z.unknown()).min(1),
    z.record(z.string(), z.unknown()),
    z.custom<Map<unknown, unknown>>(types.isMap),
  ],
  "expected a list of values",
);
const isTask = (value: unknown): boolean =>
  isObject(value) && typeof value.name === "string" && typeof value.create === "function";
const notATask = "expected a task's name, or an object with a name and a create function";
export const taskSchema = z.custom<Task>(isTask, notATask);

const sweepSchema = z.strictObject({
  version: z.literal(formats.sweep, laterFormat).optional(),
  task: z.union([z.string(), taskSchema], notATask),
  vary: z.record(z.string(), levels).default({}),
  set: z.record(z.string(), z.unknown()).default({}),
  seeds: z
    .union([z.int().min(1).max(10_000), z.array(z.int())], "expected a count from 1 to 10000, or a list")
    .default(5),
  steps: z.int().min(1).optional(),
  title: z.string().optional(),
});

export type CheckedSweep = z.output<typeof sweepSchema>;

export function checkSweep(sweep: unknown, place: string): CheckedSweep {
  const fields = Object.keys(sweepSchema.shape);
  const stray = Object.keys(isObject(sweep) ? sweep : {}).find((field) => !fields.includes(field));
  if (stray !== undefined)
    throw new InputError(
      `${place}: there is no field "${stray}". Did you mean "${nearest(stray, fields)}"? Settings go under "set".`,
    );
  return validate(sweepSchema, sweep, place);
}

/** Reads JSON or YAML, of which JSON is a part. Modules are looked for from the file's folder. */
export async function readSweep(
  path: string,
): Promise<{ sweep: CheckedSweep; folder: string; warnings: string[] }> {
  const { value, ordered, warnings } = await readYaml(path);
  const sweep = checkSweep(value, path);
  const labelled = Object.entries(sweep.vary).filter(([, given]) => isPlainObject(given));
  const written =
    labelled.length > 0
      ? (ordered() as Map<string, Map<string, Map<unknown, unknown>>>).get("vary")
      : undefined;
  for (const [name, given] of labelled) {
    const labels = [...(written!.get(name)?.keys() ?? [])]
      .map(String)
      .filter((label) => Object.hasOwn(given, label));
    // Setting a label again leaves it in its place.
    sweep.vary[name] = new Map([...labels.map((label) => [label, null] as const), ...Object.entries(given)]);
  }
  return { sweep, folder: dirname(resolve(path)), warnings };
}

/** "KEY=V1,V2" from a command line. The values are read as YAML, so `[1, 2]` is one value and `0.1` a number. */
export function parseAssignment(text: string): [string, unknown[]] {
  const [, key, values] = /^\s*([^=\s]+)\s*=(.*\S.*)$/s.exec(text) ?? [];
  if (!key) throw new InputError(`"${text}" is not of the form KEY=VALUE, or KEY=V1,V2.`);
  return [key, parseYaml(`[${values}]`, text) as unknown[]];
}

/** A module that is named in a flag is looked for from the working folder, even beside a sweep's file. */
export function withFullPaths(value: unknown): unknown {
  return namesModule(value) ? resolve(value) : value;
}
