import { InputError } from "../io/errors.js";
import type { Figure } from "./figures.js";
import { drawFigure } from "./headless-plotly.js";

/** The traces that Plotly draws as SVG. The others need a canvas or WebGL, and throw or hang without. */
const drawable = ["scatter", "bar", "histogram", "box", "contour", "pie"];

/**
 * Draws a figure, with no need of a browser. The result stands alone as a file or sits inline in a page, where it
 * shrinks to fit. The same figure always gives the same text.
 */
export async function figureToSvg(figure: Figure): Promise<string> {
  for (const { type = "scatter" } of figure.data)
    if (!drawable.includes(type as string))
      throw new InputError(`A ${type as string} trace needs a browser. Use one of: ${drawable.join(", ")}.`);
  return drawFigure(figure);
}
