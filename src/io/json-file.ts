import type { z } from "zod";
import { factsOf, readFile } from "../host/files.js";
import { fileError, InputError, messageOf } from "./errors.js";
import { limits, requireShallow, requireSize } from "./limits.js";
import { decodeText } from "./text.js";
import { validate } from "./validate.js";

/** Reads a file that holds one JSON value, and checks it. */
export function readJson<Schema extends z.ZodType>(schema: Schema, path: string): z.output<Schema> {
  let bytes: Buffer;
  try {
    requireSize(factsOf(path)?.size ?? 0, limits.textBytes, path);
    bytes = readFile(path);
  } catch (error) {
    throw fileError(path, error);
  }
  return validate(schema, parseJson(decodeText(bytes, path).text, path), path);
}

export function parseJson(text: string, place: string): unknown {
  requireShallow(text, place);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${place}: not valid JSON (${messageOf(error).replace(/\s+/g, " ")}).`);
  }
}
