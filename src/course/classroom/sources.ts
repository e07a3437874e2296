// What `arl assign` is given: chapters, ready assignments, and a teacher's own masters and notebooks.
import { existsSync } from "node:fs";
import { basename, extname, join } from "node:path";
import pickBy from "lodash/pickBy.js";
import uniqBy from "lodash/uniqBy.js";
import { z } from "zod";
import { packageRoot } from "../../host/package.js";
import { InputError } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import { readText } from "../../io/text.js";
import type { Jupyter } from "../../setup/jupyter.js";
import { exerciseById } from "../exercises/index.js";
import { isAnswer, itemsOf } from "../grader/sheet.js";
import { type Editions, editionsOf, readCells } from "../notebook/convert.js";
import { type Cell, describeCell, parseNotebook } from "../notebook/format.js";
import { selectMasters } from "../notebook/masters.js";
import { hasSolution } from "../notebook/regions.js";
import { safeName } from "./assignment.js";

export interface Source {
  /** The name that its notebook gets. */
  name: string;
  file: string;
  /** False for a chapter, whose tests are tried when its notebook is checked. */
  isOwn: boolean;
}

const readyFolder = join(packageRoot, "syllabus", "assignments");

const readySchema = z.strictObject({
  version: z.literal(1),
  assignments: z.array(
    z.strictObject({
      name: z.string(),
      title: z.string(),
      /** The week of the twelve-week plan at whose end it is due. */
      week: z.int(),
      chapters: z.array(z.string()),
      /** Masters in syllabus/assignments/. */
      extras: z.array(z.string()).default([]),
    }),
  ),
});

export function readyAssignments(): z.output<typeof readySchema>["assignments"] {
  return readJson(readySchema, join(readyFolder, "ready.json")).assignments;
}

export function resolveSources(wanted: readonly string[]): Source[] {
  const distinct = uniqBy(wanted.flatMap(sourcesNamed), ({ file }) => file);
  const twin = distinct.find(({ name }, at) => distinct.findIndex((other) => other.name === name) < at);
  if (twin) throw new InputError(`Two of the notebooks would be called ${twin.name}. Rename ${twin.file}.`);
  return distinct;
}

function sourcesNamed(key: string): Source[] {
  const chapter = (number: string): Source => ({ ...selectMasters([number])[0], isOwn: false });
  const extra = (name: string): Source => ({ name, file: join(readyFolder, `${name}.ts`), isOwn: true });
  const all = readyAssignments();
  const ready = all.find(({ name }) => name === key);
  if (ready) return [...ready.chapters.map(chapter), ...ready.extras.map(extra)];
  if (!/\.(ts|ipynb)$/i.test(key)) {
    if (/^(lab-)?\d/.test(key)) return [chapter(key)];
    const names = all.map(({ name }) => name).join(", ");
    throw new InputError(
      `"${key}" is not a chapter's number, a lab such as lab-1, a .ts or .ipynb file, or one of ${names}.`,
    );
  }
  if (!existsSync(key)) throw new InputError(`${key}: there is no such file.`);
  const stem = basename(key, extname(key));
  return [{ name: /^\w[\w.-]*$/.test(stem) ? stem : safeName(stem), file: key, isOwn: true }];
}

export async function readEditions({ file }: Source, jupyter: Jupyter): Promise<Editions> {
  const place = basename(file);
  const cells = /\.ts$/i.test(file)
    ? await readCells(file, jupyter)
    : parseNotebook((await readText(file)).text, place).cells;
  const editions = editionsOf(
    cells.map((cell, index) => tidied(cell, `${place}, ${describeCell(cell, index)}`)),
    file,
  );
  const items = itemsOf(editions.learner.cells);
  if (items.length === 0)
    throw new InputError(`${place}: no cell carries points. The teacher's guide shows how to mark one.`);
  for (const { id, check, isManual, answers } of items) {
    if (check) exerciseById(check.exercise);
    if (!isManual && answers.length === 0)
      throw new InputError(`${place}, ${id}: no answer cell comes before this test.`);
  }
  return editions;
}

/** Keeps only what cannot hold a solution unseen: no outputs, and no metadata but tags and nbgrader's own. */
function tidied({ cell_type, source: raw, metadata, attachments }: Cell, place: string): Cell {
  const { tags, nbgrader, incorrectly_encoded_metadata } = metadata;
  const source = raw.replaceAll("\r\n", "\n");
  const cell: Cell = {
    cell_type,
    source,
    metadata: pickBy({ tags, incorrectly_encoded_metadata }, Boolean),
    ...(cell_type === "code" && { execution_count: null, outputs: [] }),
  };
  if (nbgrader) {
    const { grade_id, grade = false, solution = false, task = false, points } = nbgrader;
    if ((grade || task) && points === undefined)
      throw new InputError(`${place}: it is graded, but has no points.`);
    if (cell_type !== "code" && grade !== solution)
      throw new InputError(`${place}: a written answer needs both "solution" and "grade" in its metadata.`);
    const locked = !solution;
    cell.metadata.nbgrader = { grade_id, grade, solution, task, locked, schema_version: 3 };
    if (grade || task) cell.metadata.nbgrader.points = points;
  }
  if (!isAnswer(cell)) return { ...cell, ...(attachments && { attachments }) };
  // As in nbgrader, an answer cell without markers is all solution.
  return hasSolution(source, place)
    ? cell
    : { ...cell, source: `// BEGIN SOLUTION\n${source}\n// END SOLUTION` };
}
