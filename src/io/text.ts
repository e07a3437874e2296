import { isUtf8 } from "node:buffer";
import { stat } from "node:fs/promises";
import { readBytes } from "./bytes.js";
import { InputError } from "./errors.js";
import { limits, requireSize } from "./limits.js";

/** Any of the three line endings. U+2028 and U+2029 are not among them: they occur inside JSON strings. */
export const lineBreak = /\r\n|\n|\r/;

/** A whole text file, in UTF-8 or in the encodings that Windows programs save: UTF-16 and Windows-1252. */
export async function readText(
  path: string,
  limit = limits.textBytes,
): Promise<{ text: string; warnings: string[] }> {
  requireSize((await stat(path).catch(() => undefined))?.size ?? 0, limit, path);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readBytes(path)) {
    // A pipe has no size beforehand, and a packed file grows.
    requireSize((size += chunk.length), limit, path);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), path);
}

/** As `readText`, for bytes that have been read. `path` names them in messages. */
export function decodeText(bytes: Buffer, path: string): { text: string; warnings: string[] } {
  const encoding = encodingOf(bytes, path);
  // Without `stream`, some releases of Node read Windows-1252 as Latin-1, which loses curly quotes and dashes.
  const text = new TextDecoder(encoding).decode(bytes, { stream: true });
  if (text.includes("\0"))
    throw new InputError(
      `${path}, line ${lineOf("\0", text)}: there is a NUL character, so this is not plain text in UTF-8 or UTF-16.`,
    );
  if (text.trim() === "") throw new InputError(`${path}: the file is empty.`);
  const guess = `${path} is not UTF-8, so it was read as Windows-1252. If it is not in a Western European language, save it as UTF-8.`;
  return { text, warnings: encoding === "windows-1252" ? [guess] : [] };
}

function encodingOf(bytes: Buffer, path: string): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (bytes[1] === 0) return "utf-16le";
  if (bytes[0] === 0) return "utf-16be";
  if (isUtf8(bytes)) return "utf-8";
  // Windows-1252 almost never forms a valid multi-byte character, so a file with one is damaged UTF-8.
  const text = bytes.toString();
  if (!/[\u0080-\uFFFC]/.test(text)) return "windows-1252";
  throw new InputError(
    `${path}, line ${lineOf("\uFFFD", text)}: the text is not valid UTF-8. Save the file as UTF-8.`,
  );
}

function lineOf(character: string, text: string): number {
  return text.slice(0, text.indexOf(character)).split(lineBreak).length;
}
