import { isUtf8 } from "node:buffer";
import { readBytes } from "./bytes.js";
import { InputError } from "./errors.js";
import { parseShallowJson } from "./json-file.js";
import { limits, requireSize, tooDeep } from "./limits.js";

const [quote, backslash, comma, openList, closeList, openObject, closeObject] = Buffer.from('"\\,[]{}');
const byteOrderMark = Buffer.from("\uFEFF");

/**
 * The records of a file that holds one JSON array, with only one of them in memory at a time. This finds
 * where each record ends and leaves the parsing to JSON.parse, which is several times faster than a
 * streaming parser written in JavaScript. `place` names the record for error messages.
 */
export async function* readJsonArray(path: string): AsyncGenerator<{ record: unknown; place: string }> {
  const scanner = new BoundaryScanner();
  let stage: "before" | "inside" | "after" = "before";
  let pieces: Buffer[] = [];
  let count = 0;

  for await (let rest of readBytes(path)) {
    if (stage === "before") {
      rest = trimStart(rest.subarray(0, 3).equals(byteOrderMark) ? rest.subarray(3) : rest);
      if (rest.length === 0) continue;
      if (rest[0] !== openList)
        throw new InputError(`${path}: expected a JSON array in UTF-8, but it begins ${preview(rest)}.`);
      [stage, rest] = ["inside", rest.subarray(1)];
    }
    while (stage === "inside") {
      const place = `${path}, record ${count + 1}`;
      const end = scanner.findEnd(rest, place);
      if (end < 0) {
        pieces.push(rest);
        requireSize(
          pieces.reduce((size, { length }) => size + length, 0),
          limits.recordBytes,
          place,
        );
        break;
      }
      const bytes = Buffer.concat([...pieces, rest.subarray(0, end)]);
      if (rest[end] === closeList) stage = "after";
      [pieces, rest] = [[], rest.subarray(end + 1)];
      if (stage === "after" && count === 0 && trimStart(bytes).length === 0) break;
      count++;
      yield { record: parseRecord(bytes, place), place };
    }
    if (stage === "after" && trimStart(rest).length > 0)
      throw new InputError(`${path}: after the end of the JSON array comes ${preview(rest)}.`);
  }

  if (stage === "before") throw new InputError(`${path}: the file is empty.`);
  if (stage === "inside")
    throw new InputError(`${path}, record ${count + 1}: the file ends here, so it is truncated or damaged.`);
}

/** Follows strings and nesting from one chunk to the next. */
class BoundaryScanner {
  private depth = 0;
  private inString = false;
  private escaped = false;

  /** The index of the comma or bracket that ends the current record, or -1 if the record goes on. */
  findEnd(chunk: Buffer, place: string): number {
    let { depth, inString } = this;
    let index = this.escaped ? 1 : 0;
    for (; index < chunk.length; index++) {
      const byte = chunk[index];
      if (inString) {
        if (byte === backslash) index++;
        else if (byte === quote) inString = false;
      } else if (byte === quote) inString = true;
      else if (byte === openList || byte === openObject) {
        if (++depth >= limits.depth) throw tooDeep(place);
      } else if (depth === 0 && (byte === comma || byte === closeList)) break;
      else if (depth > 0 && (byte === closeList || byte === closeObject)) depth--;
    }
    [this.depth, this.inString, this.escaped] = [depth, inString, index > chunk.length];
    return index < chunk.length ? index : -1;
  }
}

function parseRecord(bytes: Buffer, place: string): unknown {
  if (trimStart(bytes).length === 0)
    throw new InputError(`${place}: not valid JSON (there is a comma too many).`);
  if (!isUtf8(bytes)) throw new InputError(`${place}: the text is not UTF-8.`);
  return parseShallowJson(bytes.toString(), place);
}

function trimStart(bytes: Buffer): Buffer {
  const start = bytes.findIndex((byte) => !" \t\r\n".includes(String.fromCharCode(byte)));
  return bytes.subarray(start < 0 ? bytes.length : start);
}

function preview(bytes: Buffer): string {
  return JSON.stringify(trimStart(bytes).toString("utf8", 0, 40));
}
