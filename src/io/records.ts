import { factsOf } from "../host/files.js";
import { readBytes } from "./bytes.js";
import { InputError } from "./errors.js";
import { type FileRecord, parseJsonRecords, standardJson } from "./json-records.js";
import { firstLineOf, readText } from "./text.js";

/** The records of a JSON file, each with one of `fields`. An array in UTF-8 is streamed, and so may be of any size. */
export async function* readRecords(
  path: string,
  fields: readonly string[],
): AsyncGenerator<FileRecord, void> {
  if (factsOf(path)?.kind === "pipe")
    throw new InputError(`${path}: this is a pipe, which can be read only once. Save it as a file.`);
  if (await opensArray(path)) return yield* parseJsonRecords(readBytes(path), path, fields);
  const { text, warnings } = await readText(path);
  requireJson(text, path);
  if (warnings.length > 0) throw new InputError(`${path}: the text is not UTF-8. Save the file as UTF-8.`);
  yield* parseJsonRecords(standardJson(text), path, fields);
}

/** For records that hold lists, and so cannot be a table's rows. */
export function requireJson(text: string, path: string): void {
  if (/^\s*[[{]/.test(text)) return;
  const kind = /^[^{<]*[,;\t|]/.test(text.slice(0, 1000)) ? "looks like a table (CSV)" : "is not JSON";
  throw new InputError(`${path}: it begins ${firstLineOf(text)}. This ${kind}, and only JSON is read here.`);
}

async function opensArray(path: string): Promise<boolean> {
  for await (const chunk of readBytes(path))
    return chunk[1] !== 0 && /^\s*\[/.test(chunk.toString("utf8", 0, 1000));
  return false;
}
