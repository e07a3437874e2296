// Rows of values as cells of text, shared by the HTML and plain-text tables.

import unzip from "lodash/unzip.js";
import { inspect } from "../host/values.js";
import { InputError } from "../io/errors.js";
import { oneLine } from "./output.js";

export interface TableOptions {
  /** Decimal places, in the columns that are not all whole numbers. The default is 3, and an exponent where that would hide a number. */
  digits?: number;
  caption?: string;
}

export interface Column {
  name: string;
  numeric: boolean;
  cells: string[];
}

/** Every key of any row, in order of first appearance. */
export function columnNames(rows: readonly object[]): string[] {
  rows.forEach((row: unknown, index) => {
    if (typeof row !== "object" || row === null)
      throw new InputError(`Row ${index} is ${inspect(row)}. A row is an object, such as { reward: 1 }.`);
  });
  return [...new Set(rows.flatMap((row) => Object.keys(row)))];
}

export function valuesOf(rows: readonly object[], name: string): unknown[] {
  return rows.map((row) => (Object.hasOwn(row, name) ? (row as Record<string, unknown>)[name] : undefined));
}

export function formatColumn(name: string, values: readonly unknown[], digits?: number): Column {
  const present = values.filter((value) => value !== null && value !== undefined);
  const whole = present.every((value) => !Number.isFinite(value) || Number.isInteger(value));
  const format =
    digits === undefined ? legibleFormat(present) : (value: number) => formatDecimal(value, digits);
  const cells = values.map((value) => {
    if (value === null || value === undefined) return "";
    if (typeof value === "number") return whole ? String(value) : format(value);
    return typeof value === "string" ? value : inspect(value, { breakLength: Infinity, compact: true });
  });
  return { name, numeric: present.length > 0 && present.every((value) => typeof value === "number"), cells };
}

export function formatColumns(rows: readonly object[], digits?: number): Column[] {
  return columnNames(rows).map((name) => formatColumn(name, valuesOf(rows, name), digits));
}

/** Three decimal places, unless they would show a number as zero, or two different small numbers as the same. */
function legibleFormat(column: readonly unknown[]): (value: number) => string {
  const small = column.filter(
    (value): value is number => typeof value === "number" && Math.abs(value) < 0.01,
  );
  const distinct = (format: (value: number) => string): number => new Set([0, ...small].map(format)).size;
  const fixed = (value: number): string => formatDecimal(value, 3);
  const exponent = (value: number): string => Number(value.toPrecision(3)).toExponential();
  if (distinct(fixed) === distinct(exponent)) return fixed;
  return (value) => (value !== 0 && Math.abs(value) < 0.01 ? exponent(value) : fixed(value));
}

function formatDecimal(value: number, digits: number): string {
  return value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");
}

/** Columns lined up with spaces. */
export function textTable(columns: readonly Column[], caption?: string): string {
  const padded = columns.map(({ name, numeric, cells }) => {
    const lines = [name, ...cells].map(oneLine);
    const width = lines.reduce((widest, line) => Math.max(widest, line.length), 0);
    return lines.map((line) => (numeric ? line.padStart(width) : line.padEnd(width)));
  });
  const lines = columns.length > 0 ? unzip(padded).map((cells) => cells.join("  ").trimEnd()) : ["(no rows)"];
  return [...(caption ? [caption] : []), ...lines].join("\n");
}
