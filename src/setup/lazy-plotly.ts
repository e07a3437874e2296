// JupyterLab runs all 5 MB of Plotly's extension as it starts. This stands in front of it, under the same name,
// loads it when the first figure is shown, and fits each figure to its cell.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { figureWidth } from "../display/theme.js";
import { readJson } from "../io/json-file.js";
import { writeWhole } from "../io/write.js";
import { type Jupyter, writeJson } from "./jupyter.js";

const name = "jupyterlab-plotly";
export { name as plotlyExtensionName };
/** In pixels. Any wider, and a curve looks flat. */
const widest = 1000;
const manifestSchema = z.looseObject({
  jupyterlab: z.object({ _build: z.object({ load: z.string(), mimeExtension: z.string() }) }),
});

/** Loads the original's script, which takes the stand-in's place, and gives its renderer's factory. */
const loadOriginal = (original: string): string => `async (module) => {
    const src = new URL(${JSON.stringify(original)}, here);
    await new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
    );
    await containers["${name}"].init(shared);
    return (await containers["${name}"].get(module))().rendererFactory;
  }`;

/** A container of webpack's module federation, which is how JupyterLab takes its extensions. `load` is a function's source. */
export const plotlyStandIn = (load: string): string => `{
  const containers = (window._JUPYTERLAB ??= {});
  const here = document.currentScript.src;
  let shared, loading;
  const load = ${load};
  // Titles and labels are laid out for a least width, so in a narrower cell the whole figure is scaled down.
  function fit(holder, figure, { width, height }) {
    const room = holder.clientWidth;
    if (room === 0) return;
    width ??= Math.min(Math.max(room, ${figureWidth}), ${widest});
    const scale = Math.min(1, room / width);
    const size = { width: width + "px", height: height + "px" };
    Object.assign(figure.node.style, size, { position: "absolute", transformOrigin: "0 0", scale });
    holder.style.height = Math.ceil(height * scale) + "px";
    figure.update();
  }
  containers["${name}"] = {
    init: (scope) => void (shared = scope),
    async get(module) {
      const { Panel } = (await Object.values(shared["@lumino/widgets"])[0].get())();
      const createRenderer = (options) =>
        Object.assign(new Panel(), {
          async renderModel(model) {
            const factory = await (loading ??= load(module));
            if (this.isDisposed || this.widgets.length > 0) return;
            // Plotly's renderer changes what it is given, and would save a picture of each figure in the notebook.
            const { layout = {}, config, ...rest } = structuredClone(model.data[options.mimeType]);
            const size = { width: layout.width, height: layout.height ?? 360 };
            const figure = factory.createRenderer(options);
            this.addClass("arl-figure");
            this.addWidget(figure);
            new ResizeObserver(() => requestAnimationFrame(() => fit(this.node, figure, size))).observe(this.node);
            fit(this.node, figure, size);
            const own = { ...rest, layout, config: { ...config, showSendToCloud: false } };
            await figure.renderModel({ data: { [options.mimeType]: own }, setData() {} });
          },
        });
      const rendererFactory = { safe: true, mimeTypes: ["application/vnd.plotly.v1+json"], createRenderer };
      const extension = { id: "${name}:lazy", rank: 2, dataType: "json", rendererFactory };
      return () => ({ __esModule: true, default: [extension] });
    },
  };
}
`;

/** The server looks for a file in every folder of this name, so the original's own files are still found. */
export async function deferPlotly({ python, dataFolder }: Jupyter): Promise<void> {
  const original = join(dirname(python), "..", "share", "jupyter", "labextensions", name, "package.json");
  if (!existsSync(original)) return;
  const manifest = readJson(manifestSchema, original);
  const { _build } = manifest.jupyterlab;
  const folder = join(dataFolder, "labextensions", name);
  await writeWhole(join(folder, "lazy.js"), plotlyStandIn(loadOriginal(_build.load)));
  await writeJson(join(folder, "package.json"), {
    ...manifest,
    jupyterlab: { _build: { ..._build, load: "lazy.js" } },
  });
}
