// The drawing that takes a real document. A worker has none, so it replaces these by calls to its page.
import once from "lodash/once.js";
import { installedAt } from "../../host/process.browser.js";
import { drawSvg, type Plotly } from "../draw-svg.js";
import type { Figure } from "../figures.js";

/** Plotly is large, so it loads only when a figure first needs it. */
export const loadPlotly = once(
  () =>
    new Promise<Plotly>((resolve, reject) => {
      const src = installedAt("plotly.js-dist-min/plotly.min.js");
      const onload = (): void => resolve(Reflect.get(window, "Plotly") as Plotly);
      const onerror = (): void => reject(new Error(`${src} could not be loaded.`));
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    }),
);

export const page = {
  drawFigure: async (figure: Figure): Promise<string> =>
    drawSvg({ window, plotly: await loadPlotly() }, figure),

  /** At twice the drawing's size. */
  async svgToPng(svg: string): Promise<Uint8Array> {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await image.decode();
    const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
    canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  },
};
