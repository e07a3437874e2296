// Looks a solution up in the masters. Notebooks call this, so it does without Python and jupytext.
import { readFile } from "../../host/files.js";
import { packageRoot } from "../../host/package.js";
import { listMasters } from "./masters.js";
import { hasSolution, withSolution } from "./regions.js";

/** The whole answer cell with this `grade_id`, solved: TypeScript, or Markdown for a written question. */
export function solutionOf(gradeId: string, root = packageRoot): string | undefined {
  for (const { file } of listMasters(root)) {
    for (const cell of readFile(file)
      .toString()
      .split(/^\/\/ %%/m)) {
      const [header, ...lines] = cell.split(/\r?\n/);
      if (/"grade_id":\s*"([^"]*)"/.exec(header)?.[1] !== gradeId) continue;
      const isMarkdown = header.includes("[markdown]");
      const source = lines.map((line) => (isMarkdown ? line.replace(/^\/\/ ?/, "") : line)).join("\n");
      if (hasSolution(source, file)) return withSolution(source, file).trim();
    }
  }
  return undefined;
}
