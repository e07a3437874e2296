import { page } from "./browser/page.js";
import type * as Node from "./headless-plotly.js";

export const drawFigure: typeof Node.drawFigure = (figure) => page.drawFigure(figure);
