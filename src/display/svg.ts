import { InputError } from "../io/errors.js";
import { sha256 } from "../io/hash.js";
import type { Figure } from "./figures.js";
import { headlessPlotly, linesOf } from "./headless-plotly.js";
import { fontFamily, isWellMeasured, textWidth } from "./text-metrics.js";
import { figureWidth } from "./theme.js";

/** The traces that Plotly draws as SVG. The others need a canvas or WebGL, and throw or hang without. */
const drawable = ["scatter", "bar", "histogram", "box", "contour", "pie"];

/**
 * Draws a figure without a browser. The result stands alone as a file or sits inline in a page, where it
 * shrinks to fit. The same figure always gives the same text.
 */
export async function figureToSvg(figure: Figure): Promise<string> {
  for (const { type = "scatter" } of figure.data)
    if (!drawable.includes(type as string))
      throw new InputError(`A ${type as string} trace needs a browser. Use one of: ${drawable.join(", ")}.`);

  const { window, plotly } = headlessPlotly();
  const layout = { width: figureWidth, height: 420, ...figure.layout };
  const json = JSON.stringify({ data: figure.data, layout, config: { staticPlot: true } });
  const holder = window.document.body.appendChild(window.document.createElement("div"));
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
