// The course's own JupyterLab extension: figures follow the dark theme, and Run All shows a plot as it grows.
import { join } from "node:path";
import { writeWhole } from "../io/write.js";
import { type Jupyter, writeJson } from "./jupyter.js";

export const labExtensionName = "agentic-rl-course";

/** Inverting lightness and keeping hue turns a figure dark, whether it is interactive or a live plot's frame. */
const style = `
  .arl-figure { overflow: hidden; }
  .jp-RenderedSVG img { max-width: 100%; height: auto; }
  body[data-jp-theme-light="false"] :is(.arl-figure, .jp-RenderedSVG img) {
    filter: invert(0.933) hue-rotate(180deg);
  }`;

export const labExtensionScript = `{
  document.head.append(Object.assign(document.createElement("style"), { textContent: ${JSON.stringify(style)} }));

  // Run All goes to the last cell. This goes to the first live plot, unless the reader has moved since.
  function followLivePlot({ content: notebook, node, sessionContext }) {
    const moves = new AbortController();
    for (const type of ["wheel", "keydown", "pointerdown"])
      node.addEventListener(type, () => moves.abort(), { capture: true, signal: moves.signal });
    const onOutput = (_, { header, parent_header, content }) => {
      if (header.msg_type !== "display_data" || !content.transient?.display_id) return;
      if (!content.data["image/svg+xml"]) return;
      const cell = notebook.widgets.find((each) => each.outputArea?.future?.msg.header.msg_id === parent_header.msg_id);
      if (!cell) return;
      const show = () => notebook.scrollToCell(cell, "end");
      // The cell gets its full height only when the frame has been drawn.
      show().then(() => setTimeout(show, 500));
      moves.abort();
    };
    sessionContext.iopubMessage.connect(onOutput);
    moves.signal.onabort = () => sessionContext.iopubMessage.disconnect(onOutput);
  }

  const plugin = {
    id: "${labExtensionName}:live-plots",
    autoStart: true,
    activate({ commands, shell }) {
      commands.commandExecuted.connect((_, { id }) => {
        if (/run-all(-cells|-below)?$/.test(id) && shell.currentWidget?.sessionContext)
          followLivePlot(shell.currentWidget);
      });
    },
  };
  (window._JUPYTERLAB ??= {})["${labExtensionName}"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: [plugin] }),
  };
}
`;

export async function addLabExtension({ dataFolder }: Jupyter): Promise<void> {
  const folder = join(dataFolder, "labextensions", labExtensionName);
  await writeWhole(join(folder, "extension.js"), labExtensionScript);
  await writeJson(join(folder, "package.json"), {
    name: labExtensionName,
    version: "1.0.0",
    jupyterlab: { extension: true, _build: { load: "extension.js", extension: "./extension" } },
  });
}
