import { InputError } from "../../io/errors.js";
import { isObject } from "../../io/json-records.js";
import { readRecords } from "../../io/records.js";
import { parseLocomo } from "./locomo.js";
import { parseLongMemEval } from "./longmemeval.js";
import { parseOwnFormat } from "./own-format.js";
import { type BenchmarkName, benchmarkTitles, type Conversation } from "./types.js";

/** A record's format is told by its `mark`. */
const formats = {
  locomo: { parse: parseLocomo, mark: "sample_id", idField: "sample_id" },
  longmemeval: { parse: parseLongMemEval, mark: "question_id", idField: "question_id" },
  own: { parse: parseOwnFormat, mark: "sessions", idField: "id" },
};
type Format = keyof typeof formats;
const formatNames = Object.keys(formats) as Format[];

/**
 * A file's conversations in order, validated, in either benchmark's format or in the course's own. From a JSON
 * array, one is in memory at a time. The file may be compressed with gzip or xz.
 */
export function readConversations(path: string): AsyncGenerator<Conversation> {
  return read(path, (marked, place) => {
    if (marked.length > 0) return marked[0];
    throw new InputError(
      `${place}: expected a conversation with "id", "sessions" and "questions", or a record of LoCoMo or LongMemEval.`,
    );
  });
}

/** As `readConversations`, for a file that must be in one benchmark's format. */
export function readBenchmark(benchmark: BenchmarkName, path: string): AsyncGenerator<Conversation> {
  return read(path, (marked, place) => {
    const [other] = marked;
    if (!other || marked.includes(benchmark)) return benchmark;
    throw new InputError(
      other === "own"
        ? `${place}: this is in the course's own format, which \`arl capstone\` reads.`
        : `${place}: this is a ${benchmarkTitles[other]} record, where ${benchmarkTitles[benchmark]} was expected.`,
    );
  });
}

async function* read(
  path: string,
  choose: (marked: Format[], place: string) => Format,
): AsyncGenerator<Conversation> {
  const recordNumbers = new Map<string, number>();
  const marks = formatNames.map((name) => formats[name].mark);
  for await (const { record, place } of readRecords(path, marks)) {
    const marked = formatNames.filter((name) => isObject(record) && formats[name].mark in record);
    const { parse, idField } = formats[choose(marked, place)];
    const conversation = parse(record, place);
    const earlier = recordNumbers.get(conversation.id);
    if (earlier)
      throw new InputError(`${place}: duplicate ${idField} "${conversation.id}", as in record ${earlier}.`);
    recordNumbers.set(conversation.id, recordNumbers.size + 1);
    yield conversation;
  }
  if (recordNumbers.size === 0) throw new InputError(`${path}: the file holds no records.`);
}
