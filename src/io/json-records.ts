import { InputError, messageOf } from "./errors.js";
import { requireShallow } from "./limits.js";
import { lineBreak } from "./text.js";

/** One row of a file, not yet validated. */
export interface FileRecord {
  value: unknown;
  /** "line 3", or "record 3" in a JSON array. */
  place: string;
}

export interface JsonOptions {
  /** Every record has one of these, in lower case. They tell a lone record from an object that wraps a list. */
  fields: readonly string[];
  /** Gives each number as the text it was written with, so that 2.50 keeps its zero and a long id its digits. */
  numbersAsText?: boolean;
}

/**
 * The records in JSON Lines, in a JSON array, or in an object that wraps one array of them. Python writes
 * NaN and Infinity, which JSON lacks; they are read as null, for the caller to refuse where they matter.
 */
export function parseJsonRecords(text: string, path: string, options: JsonOptions): FileRecord[] {
  const json = text.replace(stringOrNumber, (token) => {
    if (token.startsWith('"')) return token;
    if (/NaN|Infinity/.test(token)) return "null";
    return options.numbersAsText ? `"${token}"` : token;
  });
  const documents = splitDocuments(json).map(({ source, line }) => ({
    value: parseDocument(source, path, line),
    place: `line ${line}`,
  }));
  const list = documents.length === 1 ? listIn(documents[0].value, options.fields) : undefined;
  return list?.map((value, index) => ({ value, place: `record ${index + 1}` })) ?? documents;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const stringOrNumber = /"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/gs;

/** Cuts the text into JSON documents, each with the number of its first line. */
function splitDocuments(json: string): { source: string; line: number }[] {
  // Files that were joined end to end have a byte-order mark at each seam.
  const lines = json.split(lineBreak).map((line) => line.replace(/^\uFEFF/, ""));
  const filled = [...lines.keys()].filter((index) => lines[index].trim() !== "");
  const [first, second = ""] = filled.slice(0, 2).map((index) => lines[index].trim());

  let starts = filled.slice(0, 1);
  const opensList = first.startsWith("[") || first.endsWith("[");
  if (!opensList && (isJson(first) || isJson(second)) && !isJson(json)) starts = filled;
  // Indented objects, one after another, as jq prints them.
  else if (first === "{" && !isJson(json))
    starts = filled.filter((index) => index === filled[0] || lines[index] === "{");
  return starts.map((start, index) => ({
    source: lines.slice(start, starts[index + 1]).join("\n"),
    line: start + 1,
  }));
}

function isJson(source: string): boolean {
  try {
    requireShallow(source, "");
    JSON.parse(source);
    return true;
  } catch {
    return false;
  }
}

function parseDocument(source: string, path: string, firstLine: number): unknown {
  requireShallow(source, `${path}, line ${firstLine}`);
  try {
    return JSON.parse(source);
  } catch (error) {
    const [cause] = messageOf(error).split(/(?: in JSON)? at position|, (?:\.\.\.)?"/);
    const line = firstLine + source.slice(0, errorPosition(source)).trimEnd().split("\n").length - 1;
    throw new InputError(`${path}, line ${line}: not valid JSON (${cause.replace(/\s+/g, " ")}).`);
  }
}

/** Not every error of JSON.parse gives a position, so this bisects for the shortest prefix that is at fault. */
function errorPosition(source: string): number {
  const isOnlyUnfinished = (length: number): boolean => {
    try {
      JSON.parse(source.slice(0, length));
      return true;
    } catch (error) {
      const message = messageOf(error);
      return message.startsWith("Unexpected end") || Number(/at position (\d+)/.exec(message)?.[1]) >= length;
    }
  };
  let [sound, faulty] = [0, source.length];
  while (faulty - sound > 1) {
    const middle = (sound + faulty) >>> 1;
    if (isOnlyUnfinished(middle)) sound = middle;
    else faulty = middle;
  }
  return faulty;
}

/** The records of a whole document, unless it is a single record. */
function listIn(document: unknown, fields: readonly string[]): unknown[] | undefined {
  if (Array.isArray(document)) return document as unknown[];
  if (!isObject(document) || Object.keys(document).some((key) => fields.includes(key.toLowerCase())))
    return undefined;
  const lists = Object.values(document).filter(
    (value): value is unknown[] => Array.isArray(value) && value.length > 0 && value.every(isObject),
  );
  return lists.length === 1 ? lists[0] : undefined;
}
