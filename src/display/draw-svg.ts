// Has Plotly draw a figure, and makes one tidy SVG of its layers.
import { sha256 } from "../io/hash.js";
import type { Figure } from "./figures.js";
import { fontFamily, isWellMeasured, textWidth } from "./text-metrics.js";
import { figureWidth } from "./theme.js";

export interface Plotly {
  newPlot(element: Element, figure: unknown): Promise<unknown>;
  purge(element: Element): void;
}

/** A window, real or not, in which Plotly has been loaded. */
export interface PlotlyWindow {
  window: Pick<typeof globalThis, "document" | "JSON" | "XMLSerializer">;
  plotly: Plotly;
}

export async function drawSvg({ window, plotly }: PlotlyWindow, figure: Figure): Promise<string> {
  const layout = { width: figureWidth, height: 420, ...figure.layout };
  const json = JSON.stringify({ data: figure.data, layout, config: { staticPlot: true } });
  const holder = window.document.body.appendChild(window.document.createElement("div"));
  holder.style.cssText = "position:fixed;left:-10000px";
  try {
    // Plotly changes what it is given, and recognises only the objects of its own window.
    await plotly.newPlot(holder, window.JSON.parse(json));
    const [svg, ...layers] = [...holder.querySelectorAll("svg.main-svg")].map(
      (layer) => layer.cloneNode(true) as Element,
    );
    for (const layer of layers) svg.append(...layer.children);
    for (const text of svg.querySelectorAll("text")) pinWidths(text);
    tidy(svg);
    renameIds(svg, sha256(json).slice(0, 8));
    const paper = typeof figure.layout.paper_bgcolor === "string" ? figure.layout.paper_bgcolor : "#ffffff";
    const background = window.document.createElementNS(svg.namespaceURI, "rect");
    setAttributes(background, { width: "100%", height: "100%", fill: paper });
    svg.prepend(background);
    setAttributes(svg, {
      viewBox: `0 0 ${layout.width} ${layout.height}`,
      style: "max-width:100%;height:auto",
      role: "img",
      "aria-label": figure.description ?? "Figure",
    });
    // XML has no way to write most control characters.
    return new window.XMLSerializer().serializeToString(svg).replace(/\p{Cc}/gu, " ");
  } finally {
    plotly.purge(holder);
    holder.remove();
  }
}

/** The element that holds each line of a label, and the size of its type. */
export function linesOf(text: SVGElement): { lines: Element[]; size: number } {
  const spans = [...text.querySelectorAll("tspan.line")];
  return { lines: spans.length > 0 ? spans : [text], size: parseFloat(text.style.fontSize) || 12 };
}

function setAttributes(element: Element, attributes: Record<string, string>): void {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

/**
 * A viewer that lacks our fonts draws another, often a wider one, and labels would then be clipped or collide.
 * So each line states the width that was laid out for it. Text that a user has restyled is left as it is.
 */
function pinWidths(text: SVGElement): void {
  if (text.style.fontFamily !== fontFamily || text.style.fontWeight !== "normal") return;
  const { lines, size } = linesOf(text);
  for (const line of lines) {
    const content = line.textContent ?? "";
    if (content !== "" && line.children.length === 0 && isWellMeasured(content))
      setAttributes(line, {
        textLength: textWidth(content, size).toFixed(1),
        lengthAdjust: "spacingAndGlyphs",
      });
  }
}

/** Drops what only an interactive plot needs: empty layers, drag handles and bookkeeping. */
function tidy(element: Element): void {
  for (const child of [...element.children]) tidy(child);
  const isEmptyLayer = ["g", "defs"].includes(element.tagName) && element.children.length === 0;
  if (isEmptyLayer || element.matches(".draglayer, .scrollbar, .legendtoggle")) element.remove();
  for (const name of element.getAttributeNames())
    if (name === "class" || name.startsWith("data-") || name.startsWith("xmlns"))
      element.removeAttribute(name);
}

/** Plotly's ids are random. These depend on the figure, so two figures in a page do not share a clip path. */
function renameIds(svg: Element, prefix: string): void {
  const names = new Map<string, string>();
  for (const element of svg.querySelectorAll("[id]")) {
    names.set(element.id, `f${prefix}-${names.size}`);
    element.id = names.get(element.id) ?? "";
  }
  for (const element of svg.querySelectorAll("*"))
    for (const attribute of element.attributes)
      if (attribute.value.includes("url("))
        attribute.value = attribute.value.replace(
          /url\([^#)]*#([^"')]+)["']?\)/g,
          (_, id: string) => `url(#${names.get(id) ?? id})`,
        );
}
