// The learner's own copies of the notebooks. A file in the workspace is never overwritten.
import type { z } from "zod";
import { exists, listFolder, readFile } from "../host/files.js";
import { packageRoot } from "../host/package.js";
import { join, resolve } from "../host/paths.js";
import { InputError } from "../io/errors.js";
import { formats } from "../io/formats.js";
import { readJson } from "../io/json-file.js";
import { writeWhole } from "../io/write.js";
import { isClone } from "../runtime/state.js";
import {
  carryAnswers,
  type Copies,
  copiesAmong,
  editionOf,
  editionsFile,
  editionsSchema,
  type NewEdition,
  notebookSchema,
  stubsOf,
} from "./editions.js";

export function defaultWorkspace(): string {
  return isClone ? join(packageRoot, "workspace") : resolve("workspace");
}

export interface Filling {
  /** The paths of all the files that are new. */
  written: string[];
  changed: NewEdition[];
}

/** Copies the notebooks that the workspace lacks, and adds a new edition of each one that has changed. */
export async function fillWorkspace(
  workspace: string,
  notebooks = join(packageRoot, "notebooks"),
): Promise<Filling> {
  const record = join(workspace, editionsFile);
  const given = exists(record) ? readJson(editionsSchema, record) : undefined;
  const editions = { ...given?.editions };
  const stubs = new Set(given?.stubs);
  const filling: Filling = { written: [], changed: [] };
  const write = async (name: string, contents: string): Promise<void> => {
    await writeWhole(join(workspace, name), contents);
    filling.written.push(join(workspace, name));
  };

  for (const name of listFolder(notebooks).filter((file) => file.endsWith(".ipynb"))) {
    const text = readFile(join(notebooks, name)).toString();
    const notebook = notebookSchema.parse(JSON.parse(text));
    const edition = editionOf(notebook);
    for (const stub of stubsOf(notebook)) stubs.add(stub);
    if (!exists(join(workspace, name))) await write(name, text);
    else if ((editions[name] ?? edition) !== edition) {
      const { latest, next } = copiesOf(name, workspace);
      const answers = carryAnswers(readableCopy(join(workspace, latest)), notebook, stubs);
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

export function copiesOf(name: string, workspace: string): Copies {
  return copiesAmong(name, (copy) => exists(join(workspace, copy)));
}

function readableCopy(path: string): z.output<typeof notebookSchema> {
  try {
    return readJson(notebookSchema, path);
  } catch (error) {
    if (error instanceof InputError) return { cells: [] };
    throw error;
  }
}
