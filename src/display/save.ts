import { Buffer } from "buffer";
import { extname } from "../host/paths.js";
import { InputError } from "../io/errors.js";
import { unexpected } from "../io/returned.js";
import { writeWhole } from "../io/write.js";
import type { Figure } from "./figures.js";
import { svgToPdf } from "./pdf.js";
import { svgToPng } from "./png.js";
import { figureToSvg } from "./svg.js";

type Converter = (svg: string) => string | Promise<Buffer>;

const converters = new Map<string, Converter>([
  [".svg", (svg) => svg],
  [".png", svgToPng],
  [".pdf", svgToPdf],
]);

/** Saves a figure as SVG, PNG or PDF, by the ending of `path`. It needs no browser. */
export async function saveFigure(figure: Figure, path: string): Promise<void> {
  if (!Array.isArray(figure?.data))
    throw unexpected(figure, "The figure", "a figure, such as linePlot gives");
  const convert = converterFor(path);
  await writeWhole(path, Buffer.from(await convert(await figureToSvg(figure))));
}

export function converterFor(path: string): Converter {
  if (typeof path !== "string") throw unexpected(path, "The figure's path", "text");
  const convert = converters.get(extname(path).toLowerCase());
  if (!convert) throw new InputError(`${path}: a figure's name must end in .svg, .png or .pdf.`);
  return convert;
}
