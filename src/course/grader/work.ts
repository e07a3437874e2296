// What a student wrote, taken out of their notebook. Nothing else in that file has any effect on the marks.
import { z } from "zod";
import { InputError } from "../../io/errors.js";
import { requireShallow } from "../../io/limits.js";
import { decodeText } from "../../io/text.js";
import { type Cell, text } from "../notebook/format.js";
import { idOf, isAnswer, isTest, type Sheet } from "./sheet.js";
import { statementsOf } from "./statements.js";

/** In characters. The course's longest cell has under 3,000. */
const longestCell = 200_000;
const mostCells = 2000;

/** Editors and their extensions add to a notebook and take from it, so this asks for as little as it can. */
const handedInSchema = z.object({
  cells: z.array(
    z.object({
      cell_type: z.string().catch("code"),
      id: z.string().optional().catch(undefined),
      source: text.catch("").transform((source) => source.replaceAll("\r\n", "\n")),
      metadata: z.object({ nbgrader: z.object({ grade_id: z.string() }).optional() }).catch({}),
      outputs: z.array(z.unknown()).catch([]),
    }),
  ),
  metadata: z.looseObject({}).catch({}),
});

export type HandedIn = z.output<typeof handedInSchema>;
type TheirCell = HandedIn["cells"][number];

export function parseHandedIn(bytes: Buffer, place: string): HandedIn {
  const source = decodeText(bytes, place).text;
  requireShallow(source, place);
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
    const cause = source.trimStart().startsWith("{") ? "its JSON is damaged or cut short" : "it is not JSON";
    throw new InputError(`${place}: not a notebook, as ${cause}.`);
  }
  const notebook = handedInSchema.safeParse(value).data;
  if (!notebook) throw new InputError(`${place}: not a notebook, as it has no list of cells.`);
  if (notebook.cells.length > mostCells) throw new InputError(`${place}: it has over ${mostCells} cells.`);
  return notebook;
}

export interface Work {
  /** By `grade_id`. An answer that is untouched, empty or gone has no entry. */
  answers: Record<string, { source: string; outputs: unknown[]; codeBefore: number }>;
  /** All their code but the tests, in their order. An answer may need a helper from it. */
  code: string[];
  /** What the student and the teacher should know of how the notebook was read. */
  notes: string[];
}

export const noWork: Work = { answers: {}, code: [], notes: [] };

/** The `grade_id` is in a cell's metadata, and again in its id, in case an editor drops one of them. */
const labelOf = (cell: TheirCell): string | undefined => cell.metadata.nbgrader?.grade_id ?? cell.id;

export function workIn(notebook: HandedIn, sheet: Sheet): Work {
  const notes: string[] = [];
  const cells = notebook.cells.filter(({ source }) => source.length <= longestCell);
  if (cells.length < notebook.cells.length)
    notes.push(`A cell of over ${longestCell.toLocaleString("en")} characters was left out.`);
  const tests = new Map(sheet.cells.filter(isTest).map((cell) => [idOf(cell), cell.source]));
  const edited = cells.filter((cell) => differ(cell.source, tests.get(labelOf(cell) ?? "") ?? cell.source));
  if (edited.length > 0) notes.push(`Edits to ${edited.map(labelOf).join(", ")} were ignored.`);
  const code = cells.filter((cell) => cell.cell_type === "code" && !tests.has(labelOf(cell) ?? ""));

  const answers: Work["answers"] = {};
  for (const stub of sheet.cells.filter(isAnswer)) {
    const id = idOf(stub);
    const labelled = cells.filter((cell) => labelOf(cell) === id);
    const isAttempt = ({ source }: TheirCell): boolean => differ(source, stub.source) && differ(source, "");
    // Of a cell and its copies, the last counts, as it would under "Run all".
    const found = labelled.findLast(isAttempt) ?? withSameName(stub, code.filter(isAttempt));
    if (!found) {
      if (labelled.length === 0) notes.push(`The answer cell of ${id} is gone.`);
      continue;
    }
    const codeBefore = code.filter((cell) => cells.indexOf(cell) < cells.indexOf(found)).length;
    answers[id] = { source: found.source, outputs: found.outputs, codeBefore };
  }
  return { answers, code: code.map(({ source }) => source), notes };
}

const differ = (a: string, b: string): boolean => a.trim() !== b.trim();

/** An answer that was typed into a new cell is known by the function that it declares. */
function withSameName(stub: Cell, candidates: readonly TheirCell[]): TheirCell | undefined {
  if (stub.cell_type !== "code") return undefined;
  const name = statementsOf(stub.source).at(-1)?.declares[0];
  if (name === undefined) return undefined;
  const declaresIt = ({ source }: TheirCell): boolean =>
    statementsOf(source).some((each) => each.declares.includes(name) && !each.isImport);
  return candidates
    .filter((cell) => !cell.metadata.nbgrader && cell.source.includes(name))
    .findLast(declaresIt);
}

/** How much of a notebook belongs to a sheet: the number of its labelled cells that the sheet has too. */
export function likeness(notebook: HandedIn, sheet: Sheet): number {
  const ids = new Set(sheet.cells.map(idOf).filter(Boolean));
  return notebook.cells.filter((cell) => ids.has(labelOf(cell) ?? "")).length;
}
