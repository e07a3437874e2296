import unzip from "lodash/unzip.js";
import { requireDanfo } from "../host/code.js";
import { inspect } from "../host/values.js";
import { InputError } from "../io/errors.js";
import type { DataFrame } from "./danfo.js";
import { columnNames, valuesOf } from "./grid.js";

export type { DataFrame };

interface Danfo {
  DataFrame: new (values: unknown[][], options: { columns: string[]; dtypes: string[] }) => DataFrame;
}

/**
 * Rows as a danfo DataFrame, to group, filter and sort. danfo reads a record by the position of its keys and
 * counts a missing value as zero in a mean, so values are matched by key here, and gaps are refused.
 */
export function toDataFrame(rows: readonly object[]): DataFrame {
  const columns = columnNames(rows);
  if (columns.length === 0) throw new InputError("A DataFrame needs at least one row and one column.");
  const values = columns.map((name) => valuesOf(rows, name));
  const dtypes = columns.map((name, index) => columnType(name, values[index]));
  const danfo = requireDanfo() as Danfo;
  return new danfo.DataFrame(unzip(values), { columns, dtypes });
}

function columnType(name: string, values: readonly unknown[]): string {
  const kind = typeof values[0];
  values.forEach((value, row) => {
    const refuse = (reason: string): never => {
      throw new InputError(`Row ${row}, column "${name}" is ${inspect(value)}. ${reason}`);
    };
    if (value === null || value === undefined || Number.isNaN(value))
      refuse("A DataFrame would count it as zero in a mean: fill it in, or leave the row out.");
    if (!["number", "string", "boolean"].includes(typeof value))
      refuse("A cell is a number, a string or a boolean.");
    if (typeof value !== kind) refuse(`The rows before it hold a ${kind} there.`);
  });
  if (kind !== "number") return kind;
  return values.every((value) => ((value as number) | 0) === value) ? "int32" : "float32";
}
