// When the course changes a notebook, the learner gets the new edition beside their own, with their answers in it.
import { z } from "zod";
import { formats } from "../io/formats.js";
import { sha256 } from "../io/hash.js";

export const editionsFile = ".editions.json";
export const editionsSchema = z.object({
  version: z.literal(formats.workspace, "this workspace was made by a later release. Upgrade to open it"),
  /** For each notebook, a hash of the last edition that the learner was given. */
  editions: z.record(z.string(), z.string()),
  /** A hash of each answer cell as it was given, which tells an untouched one from an answer. */
  stubs: z.array(z.string()).default([]),
});

export const notebookSchema = z.looseObject({
  cells: z.array(
    z.looseObject({
      source: z.union([z.string(), z.array(z.string())]),
      metadata: z.looseObject({
        nbgrader: z
          .looseObject({ grade_id: z.string().optional(), solution: z.boolean().optional() })
          .optional(),
      }),
    }),
  ),
});
type Notebook = z.output<typeof notebookSchema>;
type Cell = Notebook["cells"][number];

const exerciseOf = ({ metadata: { nbgrader } }: Cell): string | undefined =>
  nbgrader?.solution ? nbgrader.grade_id : undefined;
const hashOf = ({ source }: Cell): string => sha256([source].flat().join("")).slice(0, 16);

/** Outputs are left out, since their last digits change at every build. */
export function editionOf({ cells }: Notebook): string {
  return sha256(JSON.stringify(cells.map(({ source }) => source))).slice(0, 16);
}

export function stubsOf({ cells }: Notebook): string[] {
  return cells.filter(exerciseOf).map(hashOf);
}

export interface Copies {
  all: string[];
  latest: string;
  next: string;
}

/** Editions are called 07-grpo.ipynb, 07-grpo.updated.ipynb, 07-grpo.updated-2.ipynb, and so on. */
export function copiesAmong(name: string, exists: (name: string) => boolean): Copies {
  const nameOf = (number: number): string =>
    name.replace(/ipynb$/, `updated${number > 1 ? `-${number}` : ""}.ipynb`);
  const all = [name];
  while (exists(nameOf(all.length))) all.push(nameOf(all.length));
  return { all, latest: all.at(-1)!, next: nameOf(all.length) };
}

/** Puts the learner's answers into the new edition's answer cells, and counts them. */
export function carryAnswers(theirs: Notebook, { cells }: Notebook, stubs: ReadonlySet<string>): number {
  let carried = 0;
  for (const cell of cells.filter(exerciseOf)) {
    const answer = theirs.cells.find((each) => exerciseOf(each) === exerciseOf(cell));
    if (!answer || stubs.has(hashOf(answer))) continue;
    cell.source = answer.source;
    carried++;
  }
  return carried;
}

export interface NewEdition {
  name: string;
  /** The name under which it lies beside the old. */
  updated: string;
  answers: number;
}

export function describeChanges(changed: readonly NewEdition[]): string {
  const lines = changed.map(
    ({ name, updated, answers }) =>
      `  ${name}: see ${updated}${answers > 0 ? `, which holds ${answers} of your answers` : ""}\n`,
  );
  return `These notebooks have changed since you got them. Your copies are as you left them.\n${lines.join("")}`;
}
