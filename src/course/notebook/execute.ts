// Executes a notebook through nbclient, in a kernel and an empty folder of its own.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, sep } from "node:path";
import { packageRoot } from "../../host/package.js";
import { InputError } from "../../io/errors.js";
import { inScratchFolder } from "../../io/write.js";
import { type Jupyter, runPython } from "../../setup/jupyter.js";
import { type Cell, describeCell, type Notebook, parseNotebook, serializeNotebook } from "./format.js";

/** Stops at the first failed cell, and saves the notebook even then, with the error in it. */
const nbclientProgram = `
import os, sys, nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
notebook = nbformat.read(sys.argv[1], as_version=4)
try:
    NotebookClient(notebook, timeout=900, startup_timeout=120, record_timing=False, coalesce_streams=True).execute()
except CellExecutionError:
    pass
except (RuntimeError, TimeoutError) as error:
    print(error, file=sys.stderr, flush=True)
    os._exit(1)  # After a dead kernel, nbclient's exit handler would bury the cause in a traceback.
nbformat.write(notebook, sys.argv[1])
`;

/** Gives the notebook with its outputs, or refuses it at its first faulty output. `beside` are saved in its folder. */
export async function executeNotebook(
  notebook: Notebook,
  place: string,
  jupyter: Jupyter,
  settings: NodeJS.ProcessEnv,
  beside: Readonly<Record<string, Notebook>> = {},
): Promise<Notebook> {
  return inScratchFolder("notebook", async (folder) => {
    const file = join(folder, "notebook.ipynb");
    writeFileSync(file, serializeNotebook(notebook));
    for (const [name, other] of Object.entries(beside))
      writeFileSync(join(folder, `${name}.ipynb`), serializeNotebook(other));
    // With no benchmark files to find, no benchmark text can enter the outputs.
    const noData = join(folder, "no-data");
    mkdirSync(noData);
    const env = { ...settings, ARL_DATA_DIR: noData, FORCE_COLOR: undefined };
    // When a kernel crashes, Node prints the cause above a stack trace.
    const options = { cwd: folder, env, errorLines: 30, blame: `${place}: ` };
    await runPython(jupyter, nbclientProgram, [file], options);
    const executed = { ...notebook, cells: parseNotebook(readFileSync(file, "utf8"), place).cells };
    checkOutputs(executed, place);
    return executed;
  });
}

/** Refuses a notebook with an error, a warning, a path of this machine or a cell that did not run. */
export function checkOutputs({ cells }: Notebook, place: string): void {
  cells.forEach((cell, index) => {
    const fault = faultOf(cell);
    if (fault) throw new InputError(`${place}, ${describeCell(cell, index)}: ${fault}`);
  });
}

function faultOf({ cell_type, source, outputs = [], execution_count }: Cell): string | undefined {
  for (const output of outputs) {
    if (output.output_type === "error") return `failed.\n${output.traceback?.join("\n")}`;
    if (output.name === "stderr") return `wrote to standard error.\n${output.text}`;
  }
  const shown = JSON.stringify(outputs);
  const localPaths = [packageRoot + sep, homedir() + sep, join(tmpdir(), "arl-notebook-")];
  const localPath = localPaths.find((path) => shown.includes(path));
  if (localPath) return `shows a path of this machine, ${localPath}`;
  if (cell_type === "code" && source.trim() && !execution_count) return "was not run";
  return undefined;
}
