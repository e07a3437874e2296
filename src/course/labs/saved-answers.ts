// A learner's answers from an earlier lab, taken from the notebook that they saved.
import { z } from "zod";
import { runSource } from "../../ablation/modules.js";
import { exists } from "../../host/files.js";
import { join } from "../../host/paths.js";
import { readJson } from "../../io/json-file.js";
import { copiesOf } from "../../setup/workspace.js";
import { type Statement, statementsOf } from "../grader/statements.js";
import { text } from "../notebook/format.js";

const savedNotebook = z.object({
  cells: z.array(
    z.object({
      cell_type: z.string(),
      source: text,
      metadata: z.object({ tags: z.array(z.string()).optional() }).optional(),
    }),
  ),
});

/** The function of this name in each saved edition of a notebook, newest first. Only the statements that it needs are run. */
export function savedAnswers(notebook: string, name: string, folder: string): (() => Promise<unknown>)[] {
  const files = copiesOf(`${notebook}.ipynb`, folder).all.filter((file) => exists(join(folder, file)));
  return files.reverse().map((file) => async () => {
    const statements = readJson(savedNotebook, join(folder, file))
      .cells.filter(
        ({ cell_type, metadata }) => cell_type === "code" && !metadata?.tags?.includes("experiment"),
      )
      .flatMap(({ source }) => statementsOf(source));
    const needed = new Set<Statement>();
    const need = (used: string): void => {
      const statement = statements.findLast(({ declares }) => declares.includes(used));
      if (!statement || needed.has(statement)) return;
      needed.add(statement);
      statement.uses.forEach(need);
    };
    need(name);
    const source = statements.filter((each) => needed.has(each)).map((each) => each.source);
    return (await runSource([...source, `export default ${name};`].join("\n"), folder)).default;
  });
}
