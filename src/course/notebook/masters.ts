// Where the masters are, and which notebook each becomes.
import { exists, listFolder } from "../../host/files.js";
import { packageRoot } from "../../host/package.js";
import { basename, join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";

export interface Master {
  /** "07-grpo", or "course-map". */
  name: string;
  file: string;
  notebookFile: string;
}

/** The course map, and the pages that it leads to. Their masters are in syllabus/ itself. */
export const mapPages = ["course-map", "study-plans", "reading-records", "notation", "glossary"] as const;

const namesIn = (folder: string): string[] => (exists(folder) ? listFolder(folder) : []);

/** The map's pages, then the chapters and the labs in order. `root` holds syllabus/ and notebooks/. */
export function listMasters(root = packageRoot): Master[] {
  const chapterFiles = ["chapters", "labs"].flatMap((kind) =>
    namesIn(join(root, "syllabus", kind))
      .filter((name) => /^(\d\d|lab-\d)-.+\.ts$/.test(name))
      .sort()
      .map((name) => join(root, "syllabus", kind, name)),
  );
  const pageFiles = mapPages.map((name) => join(root, "syllabus", `${name}.ts`));
  return [...pageFiles, ...chapterFiles].filter(exists).map((file) => {
    const name = basename(file, ".ts");
    return { name, file, notebookFile: join(root, "notebooks", `${name}.ipynb`) };
  });
}

/** The masters with these numbers or names. An empty list selects them all. */
export function selectMasters(wanted: readonly string[], root = packageRoot): Master[] {
  const masters = listMasters(root);
  if (wanted.length === 0) return masters;
  return [...new Set(wanted)].map((key) => {
    const found = masters.find(({ name }) => name === key || name.startsWith(`${key.padStart(2, "0")}-`));
    if (found) return found;
    throw new InputError(`No chapter "${key}". There are: ${masters.map(({ name }) => name).join(", ")}.`);
  });
}

/** Built notebooks whose master has been renamed or removed. */
export function orphanedNotebooks(root = packageRoot): string[] {
  const expected = new Set(listMasters(root).map(({ name }) => `${name}.ipynb`));
  return namesIn(join(root, "notebooks")).filter((name) => name.endsWith(".ipynb") && !expected.has(name));
}
