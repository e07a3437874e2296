import { stat } from "node:fs/promises";
import { readBytes } from "./bytes.js";
import { InputError } from "./errors.js";
import { readJsonArray } from "./json-array.js";
import { parseJsonRecords } from "./json-records.js";
import { readText } from "./text.js";

/**
 * The records of a JSON file, in any of the forms that `parseJsonRecords` takes. An array in UTF-8 is streamed,
 * and so may be of any size. Each record has one of `fields`.
 */
export async function* readRecords(
  path: string,
  fields: readonly string[],
): AsyncGenerator<{ record: unknown; place: string }> {
  if ((await stat(path).catch(() => undefined))?.isFIFO())
    throw new InputError(`${path}: this is a pipe, which can be read only once. Save it as a file.`);
  if (await opensArray(path)) {
    yield* readJsonArray(path);
    return;
  }
  const { text, warnings } = await readText(path);
  if (warnings.length > 0) throw new InputError(`${path}: the text is not UTF-8. Save the file as UTF-8.`);
  for (const { value, place } of parseJsonRecords(text, path, { fields }))
    yield { record: value, place: `${path}, ${place}` };
}

async function opensArray(path: string): Promise<boolean> {
  for await (const chunk of readBytes(path))
    return chunk[1] !== 0 && /^\s*\[/.test(chunk.toString("utf8", 0, 1000));
  return false;
}
