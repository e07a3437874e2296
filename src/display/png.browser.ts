import { Buffer } from "buffer";
import { page } from "./browser/page.js";
import type * as Node from "./png.js";

export const svgToPng: typeof Node.svgToPng = async (svg) => Buffer.from(await page.svgToPng(svg));
