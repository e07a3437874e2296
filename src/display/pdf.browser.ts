import { needsInstall } from "../host/unavailable.js";

export const svgToPdf = needsInstall("Saving a figure as PDF, and not as SVG,");
