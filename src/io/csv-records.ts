import { parse as parseStream } from "csv-parse";
import { parse } from "csv-parse/sync";
import { InputError } from "./errors.js";
import type { FileRecord } from "./json-records.js";
import { limits, requireCount } from "./limits.js";
import { firstLineOf } from "./text.js";

const delimiters = [",", ";", "\t", "|"];
const headerSearchLines = 50;
const dialect = {
  trim: true,
  // A quotation mark inside an unquoted cell, as in `a 5" nail`, can only be text.
  relax_quotes: true,
  relax_column_count: true,
  skip_records_with_error: true,
};

type Row = { cells: string[]; line: number };

interface Header {
  line: number;
  delimiter: string;
  /** As they are written, and in lower case. */
  headings: string[];
  names: string[];
  /** The wanted names that it has. */
  required: string[];
}

/**
 * The rows of a table, as text under lower-case column names. The header is the first line with the most
 * `wanted` names, which also settles the delimiter. It must have `least` of them, or an error names the `usual` ones. Titles above it, empty rows and
 * repeats of it are skipped.
 */
export async function* parseCsvRecords(
  text: string,
  path: string,
  wanted: readonly string[],
  least = wanted.length,
  { usual = least === wanted.length ? wanted : undefined, remedy = "" } = {},
): AsyncGenerator<FileRecord & Pick<Header, "headings">> {
  let filled = 0;
  for (const [line] of text.matchAll(/\S[^\r\n]*/g)) {
    requireCount(++filled, limits.tableLines, "lines", path);
    requireCount(line.length, limits.values, "characters in a line", path);
  }
  const lines = text.slice(0, limits.settingsBytes).split(/(?<=\n|\r(?!\n))/, headerSearchLines);
  const header = findHeader(lines, wanted);
  const { headings, names, required, delimiter } = header;
  if (required.length < least) {
    const expected = usual
      ? `JSON, or a CSV header with the columns ${usual.join(" and ")}`
      : `a CSV header with one of the columns ${wanted.join(", ")}`;
    const line = lines.findIndex((each) => /\S/.test(each)) + 1 || lines.length;
    throw new InputError(
      `${path}, line ${line}: expected ${expected}, but found ${firstLineOf(text)}.${remedy}`,
    );
  }
  const repeated = required.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (repeated) throw new InputError(`${path}, line ${header.line}: two columns are called ${repeated}.`);

  const leastCells = Math.max(...required.map((name) => names.indexOf(name) + 1));
  const body = text.slice(lines.slice(0, header.line).join("").length);
  for await (const { cells, line } of parseRows(body, header, path)) {
    if (cells.every((cell) => cell === "")) continue;
    if (cells.length === names.length && cells.every((cell, index) => columnName(cell) === names[index]))
      continue;
    const overflows = cells.some((cell, index) => index >= names.length && cell !== "");
    if (overflows || cells.length < leastCells)
      throw new InputError(
        `${path}, line ${line}: the header has ${names.length} cells, but this row has ${cells.length}.` +
          (overflows ? ` Put text that holds ${JSON.stringify(delimiter)} in double quotes.` : ""),
      );
    const value: Record<string, string> = {};
    cells.slice(0, names.length).forEach((cell, index) => (value[names[index]] = cell));
    yield { value, place: `line ${line}`, headings };
  }
}

function findHeader(lines: readonly string[], wanted: readonly string[]): Header {
  const candidates = lines.flatMap((line, index) =>
    delimiters.map((delimiter): Header => {
      const headings = parse(line, { ...dialect, delimiter })[0] ?? [];
      const names = headings.map(columnName);
      const required = wanted.filter((name) => names.includes(name));
      return { line: index + 1, delimiter, headings, names, required };
    }),
  );
  return candidates.reduce((most, each) => (each.required.length > most.required.length ? each : most));
}

function columnName(cell: string): string {
  return cell.normalize("NFKC").trim().toLowerCase();
}

/** A row that could not be parsed has no record. It takes its place among the others, so that its line is known. */
type Parsed = { record?: string[]; raw: string };

async function* parsedRows(body: string, delimiter: string): AsyncGenerator<Parsed> {
  const rows: Parsed[] = [];
  const on_record = (row: unknown): undefined => void rows.push(row as Parsed);
  const parser = parseStream({ ...dialect, delimiter, raw: true, on_record });
  parser.on("skip", () => rows.push({ raw: "" }));
  const send = (work: (done: () => void) => void): Promise<void> =>
    new Promise<void>((resolve, reject) => {
      parser.removeAllListeners("error").on("error", reject);
      work(resolve);
    });
  for (const piece of wholeLines(body)) {
    await send((done) => parser.write(piece, (error) => error || done()));
    yield* rows.splice(0);
  }
  await send((done) => parser.on("finish", done).end());
  yield* rows;
}

async function* parseRows(body: string, header: Header, path: string): AsyncGenerator<Row> {
  let line = header.line + 1;
  for await (const { record: cells, raw } of parsedRows(body, header.delimiter)) {
    // Relaxed quoting lets a cell that is never closed run on into the rows below.
    const runsOn = (cell: string): boolean =>
      cell.includes("\n") && !raw.includes(`"${cell.replaceAll('"', '""')}"`);
    if (!cells || cells.some(runsOn))
      throw new InputError(
        `${path}, line ${line}: a quoted cell is not closed properly. Inside quotes, write a quotation mark twice.`,
      );
    yield { cells, line };
    line += raw.split("\n").length - 1;
  }
}

/** Some thousands of characters at a time, with one kind of line ending. */
function* wholeLines(text: string): Generator<string> {
  for (const [piece] of text.matchAll(/.{1,65536}[^\r\n]*\r?\n?/gs)) yield piece.replace(/\r\n?/g, "\n");
}
