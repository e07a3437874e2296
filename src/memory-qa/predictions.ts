// Scoring a file of predictions, whichever program wrote it.

import { z } from "zod";
import { parseCsvRecords } from "../io/csv-records.js";
import { InputError } from "../io/errors.js";
import { isObject, parseJsonRecords } from "../io/json-records.js";
import { readText } from "../io/text.js";
import { validate } from "../io/validate.js";
import { listOf } from "../io/words.js";
import { groupBy } from "../runtime/collections.js";
import { mean } from "../stats/describe.js";
import { type AnswerScore, scoreAnswer } from "./metrics.js";

export interface Prediction {
  id?: string;
  type?: string;
  prediction: string;
  answer: string;
}

export interface MeanScore extends AnswerScore {
  n: number;
}

export interface PredictionScores extends MeanScore {
  /** Rows without a type are left out of this. */
  byType: Record<string, MeanScore>;
  rows: (AnswerScore & Pick<Prediction, "id" | "type">)[];
}

export function scorePredictions(predictions: readonly Prediction[]): PredictionScores {
  const rows = predictions.map(({ id, type, prediction, answer }) => ({
    id,
    type,
    ...scoreAnswer(prediction, answer),
  }));
  const types = [...groupBy(rows, ({ type }) => type)].flatMap(([type, ofType]): [string, MeanScore][] =>
    type === undefined ? [] : [[type, meanScore(ofType)]],
  );
  return { ...meanScore(rows), byType: Object.fromEntries(types), rows };
}

function meanScore(scores: readonly AnswerScore[]): MeanScore {
  const meanOf = (metric: keyof AnswerScore): number => mean(scores.map((score) => score[metric]));
  return { n: scores.length, f1: meanOf("f1"), em: meanOf("em"), bleu1: meanOf("bleu1") };
}

/** Reads JSON Lines, JSON or CSV. The contents say which it is, whatever the file is called. */
export async function readPredictions(
  path: string,
): Promise<{ predictions: Prediction[]; warnings: string[] }> {
  const { rows, warnings } = await readRows(path, predictionRow, ["prediction", "answer"]);
  const predictions = rows.map(({ id, type, prediction, answer }) => ({ id, type, prediction, answer }));
  return { predictions, warnings: [...warnings, ...doubtsAbout(rows)] };
}

/** The same for a file that names its questions by id, and needs no gold answers. */
export function readAnswers(path: string): Promise<Rows<z.output<typeof answerRow>>> {
  return readRows(path, answerRow, ["id", "prediction"]);
}

interface Rows<Row> {
  rows: (Row & { place: string })[];
  warnings: string[];
}

async function readRows<Schema extends z.ZodObject>(
  path: string,
  schema: Schema,
  required: readonly string[],
): Promise<Rows<z.output<Schema>>> {
  const { text, warnings } = await readText(path);
  const records = /^\s*(\{|\[\s*([[\]{"\d]|$))/.test(text)
    ? parseJsonRecords(text, path, { fields: ["prediction"], numbersAsText: true })
    : parseCsvRecords(text, path, required);
  if (records.length === 0) throw new InputError(`${path}: there are no rows to score.`);
  const rows = records.map(({ value, place }) => ({
    ...parseRow(value, `${path}, ${place}`, schema, required),
    place,
  }));
  return { rows, warnings };
}

// Numbers are text already, as they were written in the file.
const text = z
  .custom<string | boolean>((value) => typeof value === "string" || typeof value === "boolean", {
    error: ({ input }) => {
      if (input === null) return 'expected text or a number, but it is null or NaN. For no text, write "".';
      return `expected text or a number, but it is ${Array.isArray(input) ? "a list" : "an object"}.`;
    },
  })
  .transform(String);
const label = text.nullish().transform((value) => value?.trim() || undefined);
const predictionRow = z.object({ id: label, type: label, prediction: text, answer: text });
const answerRow = z.object({ id: text.transform((id) => id.trim()), prediction: text });

function parseRow<Schema extends z.ZodObject>(
  value: unknown,
  where: string,
  schema: Schema,
  required: readonly string[],
): z.output<Schema> {
  if (!isObject(value))
    throw new InputError(`${where}: expected an object with the fields ${listOf(required)}.`);
  const keys = Object.keys(value);
  const field = (name: string): unknown =>
    name in value ? value[name] : value[keys.find((key) => key.trim().toLowerCase() === name) ?? name];
  const row = Object.fromEntries(Object.keys(schema.shape).map((name) => [name, field(name)]));
  for (const name of required)
    if (row[name] === undefined)
      throw new InputError(`${where}: there is no ${name}. The fields are: ${listOf(keys, 10) || "none"}.`);
  return validate(schema, row, where);
}

/** Rows that are scored as they stand, but are often the trace of a mistake. */
function doubtsAbout(rows: readonly (Prediction & { place: string })[]): string[] {
  const firstWithId = new Map(rows.toReversed().map((row) => [row.id, row]));
  const withPointZero = (one: string, other: string): boolean =>
    /^-?\d+\.0+$/.test(one.trim()) && one.trim() !== other.trim();
  const firstSpelling = new Map(rows.toReversed().map(({ type }) => [looseSpelling(type), type]));
  const noPredictions = rows.every(({ prediction }) => prediction.trim() === "");
  const doubts: [string, (row: (typeof rows)[number]) => boolean][] = [
    ["Every prediction is empty", () => noPredictions],
    [
      "Control characters, such as a terminal's colour codes, count as part of a word",
      ({ prediction, answer }) => /[^\P{Cc}\s]/u.test(prediction + answer),
    ],
    [
      "The type is spelled almost like an earlier one, and is counted apart",
      ({ type }) => firstSpelling.get(looseSpelling(type)) !== type,
    ],
    ["The answer is empty", ({ answer }) => answer.trim() === ""],
    [
      "An earlier row has the same id, and both are scored",
      (row) => row.id !== undefined && firstWithId.get(row.id) !== row,
    ],
    [
      'A whole number is written with ".0" and compared as text, so 3.0 does not match 3',
      ({ prediction, answer }) => withPointZero(prediction, answer) || withPointZero(answer, prediction),
    ],
  ];
  return doubts.flatMap(([doubt, applies]) => {
    const places = rows.filter(applies).map(({ place }) => place);
    return places.length > 0 ? [`${doubt}: ${listOf(places)}.`] : [];
  });
}

function looseSpelling(type: string | undefined): string | undefined {
  return type
    ?.normalize("NFKC")
    .toLowerCase()
    .replace(/[\s._-]/g, "");
}
