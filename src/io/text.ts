import { Buffer } from "buffer";
import { decode } from "iconv-lite";
import { chardet } from "jschardet";
import { factsOf } from "../host/files.js";
import { collectMoreOften } from "../host/scheduling.js";
import { isUtf8 } from "../host/values.js";
import { readBytes } from "./bytes.js";
import { InputError } from "./errors.js";
import { limits, requireSize } from "./limits.js";

/** A whole text file, in UTF-8 or in the encodings that Windows programs save: UTF-16 and Windows-1252. */
export async function readText(
  path: string,
  limit = limits.textBytes,
): Promise<{ text: string; warnings: string[] }> {
  requireSize(factsOf(path)?.size ?? 0, limit, path);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readBytes(path)) {
    // A pipe has no size beforehand, and a packed file grows.
    requireSize((size += chunk.length), limit, path);
    chunks.push(chunk);
  }
  // A large text alone is a gigabyte.
  if (size > 1e8) collectMoreOften();
  return decodeText(Buffer.concat(chunks.splice(0)), path);
}

const encodings = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];

/** As `readText`, for bytes that have been read. `path` names them in messages. */
export function decodeText(bytes: Buffer, path: string): { text: string; warnings: string[] } {
  const { encoding } = chardet.detect(bytes, { includeEncodings: encodings, maxBytes: limits.textBytes });
  // No encoding is named for text that begins as an image would, such as "BM25", or holds a terminal's colour codes.
  const name = encoding?.replace(/ascii|UTF-8-SIG/, "utf-8") ?? (isUtf8(bytes) ? "utf-8" : "Windows-1252");
  const text = decode(bytes, name);
  if (text.includes("\0"))
    throw new InputError(`${path}: there is a NUL character, so this is not plain text in UTF-8 or UTF-16.`);
  if (!/\S/.test(text)) throw new InputError(`${path}: the file is empty.`);
  if (/^utf-16/i.test(name) || isUtf8(bytes)) return { text, warnings: [] };
  // One bad byte would garble every other accent in a UTF-8 file.
  if (/[\u0080-\uFFFC]/.test(bytes.toString())) {
    const line = bytes.toString().split("\uFFFD", 1)[0].split("\n").length;
    throw new InputError(`${path}, line ${line}: the text is not valid UTF-8. Save the file as UTF-8.`);
  }
  const guess = `${path} is not UTF-8, so it was read as Windows-1252. If it is not in a Western European language, save it as UTF-8.`;
  return { text, warnings: [guess] };
}

/** In quotes, for a message about a file of the wrong kind. */
export function firstLineOf(text: string): string {
  return JSON.stringify(/\S.{0,79}/.exec(text)?.[0]);
}
