// A notebook's file holds an output's text as a list of lines. Jupyter's server joins them as it reads, and
// JupyterLite does not: it would show HTML with commas in it, and no SVG at all.
import type { Drive } from "./jupyter.js";

interface SavedNotebook {
  cells?: { outputs?: { data?: Record<string, unknown> }[] }[];
}

export function joinLinesOnReading(drive: Drive): void {
  const get = drive.get.bind(drive);
  drive.get = async (...request) => {
    const model = await get(...request);
    const { cells = [] } = (model.type === "notebook" && (model.content as SavedNotebook | null)) || {};
    for (const { data = {} } of cells.flatMap(({ outputs = [] }) => outputs))
      for (const [type, value] of Object.entries(data))
        if (Array.isArray(value) && !type.endsWith("json")) data[type] = value.join("");
    return model;
  };
}
