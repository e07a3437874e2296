// A learner's progress, read from the checks' results in their saved notebooks. Nothing is ever written.
import { z } from "zod";
import { columnsToHtml } from "../display/html.js";
import { formatColumns, textTable } from "../display/grid.js";
import { html, noMath } from "../display/markup.js";
import { display } from "../display/output.js";
import { exists } from "../host/files.js";
import { join } from "../host/paths.js";
import { InputError } from "../io/errors.js";
import { readJson } from "../io/json-file.js";
import { copiesOf } from "../setup/workspace.js";
import { statusShownBy } from "./checks/check.js";
import type { Verdict } from "./checks/judge.js";
import { exercisesByChapter } from "./exercises/index.js";
import { text } from "./notebook/format.js";
import { type Chapter, type Lab, labelOf, loadSyllabus, notebookName } from "./syllabus.js";

type Status = Verdict["status"];

export interface ChapterProgress {
  chapter: Chapter | Lab;
  /** Whether the folder has its notebook. */
  isSaved: boolean;
  /** What each exercise's check said when it last ran. */
  exercises: { id: string; status: Status }[];
  /** Why the notebook could not be read, if it could not. */
  fault?: string;
}

/** Looser than a built notebook, since a learner may add cells of any kind. */
const savedNotebook = z.object({
  cells: z.array(
    z.object({
      source: text,
      outputs: z.array(z.object({ data: z.object({ "text/plain": text.optional() }).optional() })).optional(),
    }),
  ),
});

export function readProgress(folder: string): ChapterProgress[] {
  const { chapters, labs } = loadSyllabus();
  return [...chapters, ...labs].map((chapter) => {
    const files = copiesOf(`${notebookName(chapter)}.ipynb`, folder).all.map((name) => join(folder, name));
    let results: [string, Status | undefined][] = [];
    let fault: string | undefined;
    try {
      results = files.filter(exists).flatMap(checkResults);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      fault = error.message;
    }
    // A learner may check one exercise in several cells, or editions. The best result counts.
    const exercises = exercisesByChapter[chapter.number].map(({ id }) => {
      const shown = (status: Status): boolean =>
        results.some((result) => result[0] === id && result[1] === status);
      const status: Status = shown("pass") ? "pass" : shown("fail") ? "fail" : "not attempted";
      return { id, status };
    });
    return { chapter, isSaved: files.some(exists), exercises, fault };
  });
}

/** Pairs each cell's calls of `check` with the results under it, in order. */
function checkResults(file: string): [string, Status | undefined][] {
  return readJson(savedNotebook, file).cells.flatMap(({ source, outputs = [] }) => {
    const calls = [...source.matchAll(/^\s*(?:await\s+)?check\(\s*["'`]([\w-]+)/gm)];
    const shown = outputs.flatMap(({ data }) => statusShownBy(data?.["text/plain"] ?? "") ?? []);
    return calls.map(([, id], at): [string, Status | undefined] => [id, shown.at(at)]);
  });
}

/** Shows which exercises have passed in the saved notebooks of a folder: by default, this notebook's. */
export function showProgress(folder = "."): void {
  if (!exists(folder)) throw new InputError(`${folder}: there is no such folder.`);
  const progress = readProgress(folder);
  const rows = progress
    .filter(({ exercises }) => exercises.some(({ status }) => status !== "not attempted"))
    .map(({ chapter, exercises }) => ({
      Chapter: `${labelOf(chapter)} · ${chapter.subject}`,
      Passed: `${idsWith("pass", exercises).length} of ${exercises.length}`,
      "Not yet right": idsWith("fail", exercises).join(", "),
      "Not attempted": idsWith("not attempted", exercises).join(", "),
    }));
  const all = progress.flatMap(({ exercises }) => exercises);
  // The course map is built with no chapter beside it, and opens with what this says then.
  const none = progress.some(({ isSaved }) => isSaved)
    ? "No saved notebook here has an attempted exercise yet."
    : "To see your progress, run this cell in the folder that holds your chapters.";
  const lines = [
    rows.length === 0
      ? none
      : `You have passed ${idsWith("pass", all).length} of the ${all.length} exercises.`,
    ...progress.flatMap(({ chapter, fault }) =>
      fault
        ? `${labelOf(chapter).replace(/^(?=\d)/, "Chapter ")} is not counted, because its notebook cannot be read. ` +
          `It has not been changed, and .ipynb_checkpoints/ may hold an earlier copy. ${fault}`
        : [],
    ),
  ];
  const columns = rows.length > 0 ? formatColumns(rows) : undefined;
  // prettier-ignore
  const page = html`<div class="${noMath}">${lines.map((line) => html`<p>${line}</p>`)}${columns && columnsToHtml(columns)}</div>`;
  display({
    "text/html": page.markup,
    "text/plain": [...lines, ...(columns ? [textTable(columns)] : [])].join("\n"),
  });
}

function idsWith(wanted: Status, exercises: ChapterProgress["exercises"]): string[] {
  return exercises.filter(({ status }) => status === wanted).map(({ id }) => id);
}
