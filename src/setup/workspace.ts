// The learner's own copies of the notebooks. A file in the workspace is never overwritten.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../io/errors.js";
import { formats } from "../io/formats.js";
import { sha256 } from "../io/hash.js";
import { readJson } from "../io/json-file.js";
import { packageRoot } from "../io/package.js";
import { writeWhole } from "../io/write.js";
import { isClone } from "../runtime/state.js";

export function defaultWorkspace(): string {
  return isClone ? join(packageRoot, "workspace") : resolve("workspace");
}

const editionsFile = ".editions.json";
const editionsSchema = z.object({
  version: z.literal(formats.workspace, "this workspace was made by a later release. Upgrade to open it"),
  /** For each notebook, a hash of the last edition that the learner was given. */
  editions: z.record(z.string(), z.string()),
  /** A hash of each answer cell as it was given, which tells an untouched one from an answer. */
  stubs: z.array(z.string()).default([]),
});

const notebookSchema = z.looseObject({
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
type Cell = z.output<typeof notebookSchema>["cells"][number];

const exerciseOf = ({ metadata: { nbgrader } }: Cell): string | undefined =>
  nbgrader?.solution ? nbgrader.grade_id : undefined;
const hashOf = ({ source }: Cell): string => sha256([source].flat().join("")).slice(0, 16);

export interface Filling {
  /** The paths of all the files that are new. */
  written: string[];
  /** Notebooks that the course has changed, and the name under which each new edition lies beside the old. */
  changed: { name: string; updated: string; answers: number }[];
}

/** Copies the notebooks that the workspace lacks, and adds a new edition of each one that has changed. */
export async function fillWorkspace(
  workspace: string,
  notebooks = join(packageRoot, "notebooks"),
): Promise<Filling> {
  const record = join(workspace, editionsFile);
  const given = existsSync(record) ? readJson(editionsSchema, record) : undefined;
  const editions = { ...given?.editions };
  const stubs = new Set(given?.stubs);
  const filling: Filling = { written: [], changed: [] };
  const write = async (name: string, contents: string): Promise<void> => {
    await writeWhole(join(workspace, name), contents);
    filling.written.push(join(workspace, name));
  };

  for (const name of readdirSync(notebooks).filter((file) => file.endsWith(".ipynb"))) {
    const text = readFileSync(join(notebooks, name), "utf8");
    const notebook = notebookSchema.parse(JSON.parse(text));
    // Outputs are left out, since their last digits change at every build.
    const edition = sha256(JSON.stringify(notebook.cells.map(({ source }) => source))).slice(0, 16);
    for (const cell of notebook.cells.filter(exerciseOf)) stubs.add(hashOf(cell));
    if (!existsSync(join(workspace, name))) await write(name, text);
    else if ((editions[name] ?? edition) !== edition) {
      const { latest, next } = copiesOf(name, workspace);
      const answers = carryAnswers(join(workspace, latest), notebook.cells, stubs);
      await write(next, `${JSON.stringify(notebook, null, 1)}\n`);
      filling.changed.push({ name, updated: next, answers });
    }
    editions[name] = edition;
  }
  if (JSON.stringify(editions) !== JSON.stringify(given?.editions)) {
    const now = { version: formats.workspace, editions, stubs: [...stubs] };
    await writeWhole(record, `${JSON.stringify(now, null, 1)}\n`);
  }
  return filling;
}

/** Editions are called 07-grpo.ipynb, 07-grpo.updated.ipynb, 07-grpo.updated-2.ipynb, and so on. */
export function copiesOf(name: string, workspace: string): { all: string[]; latest: string; next: string } {
  const nameOf = (number: number): string =>
    name.replace(/ipynb$/, `updated${number > 1 ? `-${number}` : ""}.ipynb`);
  const all = [name];
  while (existsSync(join(workspace, nameOf(all.length)))) all.push(nameOf(all.length));
  return { all, latest: all.at(-1)!, next: nameOf(all.length) };
}

/** Puts the learner's answers into the new edition's answer cells, and counts them. */
function carryAnswers(copy: string, cells: Cell[], stubs: ReadonlySet<string>): number {
  let theirs: Cell[];
  try {
    theirs = readJson(notebookSchema, copy).cells;
  } catch (error) {
    if (error instanceof InputError) return 0;
    throw error;
  }
  let carried = 0;
  for (const cell of cells.filter(exerciseOf)) {
    const answer = theirs.find((each) => exerciseOf(each) === exerciseOf(cell));
    if (!answer || stubs.has(hashOf(answer))) continue;
    cell.source = answer.source;
    carried++;
  }
  return carried;
}

export function describeChanges(changed: Filling["changed"]): string {
  const lines = changed.map(
    ({ name, updated, answers }) =>
      `  ${name}: see ${updated}${answers > 0 ? `, which holds ${answers} of your answers` : ""}\n`,
  );
  return `These notebooks have changed since you got them. Your copies are as you left them.\n${lines.join("")}`;
}
