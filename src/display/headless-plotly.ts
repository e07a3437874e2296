// plotly.js in a jsdom window, which has a document but no layout engine.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import memoize from "lodash/memoize.js";
import { drawSvg, linesOf, type Plotly, type PlotlyWindow } from "./draw-svg.js";
import type { Figure } from "./figures.js";
import { textWidth } from "./text-metrics.js";

export const drawFigure = (figure: Figure): Promise<string> => drawSvg(headlessPlotly(), figure);

/** Loads on first use, since that takes a second or two. */
const headlessPlotly = memoize((): PlotlyWindow => {
  const load = createRequire(__filename);
  const { JSDOM, VirtualConsole } = load("jsdom") as typeof import("jsdom");
  const { window } = new JSDOM("", { runScripts: "outside-only", virtualConsole: new VirtualConsole() });
  Object.assign(window, { TextDecoder, TextEncoder, structuredClone });
  Object.assign(window.URL, { createObjectURL: () => "" });
  Object.assign(window.HTMLCanvasElement.prototype, { getContext: () => null });
  Object.assign(window.SVGElement.prototype, {
    getBoundingClientRect(this: SVGElement) {
      return boxAround(corners(this));
    },
  });
  window.eval(readFileSync(load.resolve("plotly.js-dist-min"), "utf8"));
  return { window, plotly: window.Plotly as Plotly };
});

type Point = [x: number, y: number];

/** The corners of all the text in an element. Text is all that Plotly needs measured. */
function corners(element: SVGElement): Point[] {
  const points =
    element.tagName === "text"
      ? textCorners(element)
      : [...element.children].flatMap((child) => corners(child as SVGElement));
  const steps = [...(element.getAttribute("transform") ?? "").matchAll(/(translate|rotate)\(([^)]*)\)/g)];
  return steps.reduceRight((moved, [, kind, list]) => {
    const [a = 0, b = 0, c = 0] = list.split(/[ ,]+/).map(Number);
    if (kind === "translate") return moved.map(([x, y]) => [x + a, y + b]);
    const [cos, sin] = [Math.cos((a * Math.PI) / 180), Math.sin((a * Math.PI) / 180)];
    return moved.map(([x, y]) => [b + (x - b) * cos - (y - c) * sin, c + (x - b) * sin + (y - c) * cos]);
  }, points);
}

function textCorners(text: SVGElement): Point[] {
  const { lines, size } = linesOf(text);
  const width = Math.max(...lines.map((line) => textWidth(line.textContent ?? "", size)));
  const anchor = text.getAttribute("text-anchor");
  const left =
    Number(text.getAttribute("x")) - width * (anchor === "end" ? 1 : anchor === "middle" ? 0.5 : 0);
  const baseline = Number(text.getAttribute("y"));
  return [
    [left, baseline - 0.92 * size],
    [left + width, baseline + (0.22 + 1.3 * (lines.length - 1)) * size],
  ];
}

function boxAround(points: Point[]): Omit<DOMRect, "toJSON"> {
  const [xs, ys] = [0, 1].map((axis) => (points.length > 0 ? points.map((point) => point[axis]) : [0]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { x: left, y: top, left, right, top, bottom, width: right - left, height: bottom - top };
}
