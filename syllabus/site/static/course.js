// What the pages of `arl site` add to the theme. They can be read without it.

const staticFolder = new URL(".", document.currentScript.src);

let plotly;

/** Plotly is large, so it loads only when a plot first needs it. */
function loadPlotly() {
  return (plotly ??= new Promise((onload) => {
    const src = new URL("plotly/plotly.min.js", staticFolder);
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  }));
}

/** Swaps a plot's picture for the interactive figure, where there is room. Only a picture can shrink. */
async function makeInteractive(plot) {
  const { data, layout, config } = JSON.parse(plot.dataset.figure);
  const picture = plot.firstElementChild;
  const { width } = picture.viewBox.baseVal;
  if (plot.clientWidth < width) return;
  await loadPlotly();
  const figure = document.createElement("div");
  picture.replaceWith(figure);
  await Plotly.newPlot(figure, data, { ...layout, width }, { ...config, showSendToCloud: false });
}

/** A word matches whatever begins with its stem, so "sampling" finds "samples". Undefined if there is no word. */
function searchPatterns(query) {
  const typed = query.match(/[\p{L}\p{N}_]+/gu)?.slice(0, 20);
  if (!typed) return undefined;
  const stems = typed.map((word) => word.replace(/(?<=.{4})(ing|ies|es|ed|[sey])$/i, ""));
  const words = stems.map(
    (stem) => `(?<![\\p{L}\\p{N}])${stem}${stem.length > 3 ? "\\p{L}*" : "s?(?!\\p{L})"}`,
  );
  const pattern = (source) => new RegExp(source, "giu");
  return {
    words: words.map(pattern),
    phrase: pattern(words.join("[^\\p{L}\\p{N}]{1,3}")),
    anyWord: pattern(words.join("|")),
  };
}

/** Paints the words that were searched for. Wrapping them in elements would break plots and formulas. */
function highlight({ anyWord }) {
  const found = new Highlight();
  const texts = document.createTreeWalker(document.querySelector("article"), NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode());) {
    if (text.parentElement.closest(".plot, .math, ul.search, #search-status")) continue;
    for (const { 0: word, index } of text.data.matchAll(anyWord))
      found.add(
        new StaticRange({
          startContainer: text,
          startOffset: index,
          endContainer: text,
          endOffset: index + word.length,
        }),
      );
  }
  CSS.highlights.set("search", found);
}

addEventListener("DOMContentLoaded", () => {
  // A page that was opened as a file may start no worker.
  if (location.protocol === "file:")
    document.querySelector("a.run").replaceWith("To run this in your browser, put the site on a web server");
  const searched = searchPatterns(new URLSearchParams(location.search).get("q") ?? "");
  if (searched && CSS.highlights) highlight(searched);
  for (const plot of document.querySelectorAll(".plot")) {
    plot.addEventListener("pointerenter", () => makeInteractive(plot), { once: true });
  }
});
