// Plots are laid out with no browser to measure their text, so widths come from the font's own table.

/** These three fonts have the same character widths, and most machines have one of them. */
export const fontFamily = "Arial, Helvetica, Liberation Sans, sans-serif";

/** Widths of the printable ASCII characters, from the space on, in thousandths of the font size. */
// prettier-ignore
const asciiWidths = [
  278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
  556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
  1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
  667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
  333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
  556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

/** The minus sign, which Plotly puts before negative numbers, is as wide as a plus. */
function knownWidth(character: string): number | undefined {
  return asciiWidths[(character === "−" ? "+" : character).charCodeAt(0) - 32];
}

/** The width of one line in pixels. Beyond ASCII it is an estimate that errs on the wide side. */
export function textWidth(line: string, fontSize: number): number {
  let width = 0;
  for (const character of line) width += knownWidth(character) ?? (character < "\u2000" ? 700 : 1100);
  return (width * fontSize) / 1000;
}

/** Whether so few of the characters are estimated that `textWidth` is close to the truth. */
export function isWellMeasured(line: string): boolean {
  const characters = [...line];
  return (
    characters.filter((character) => knownWidth(character) === undefined).length <= characters.length / 5
  );
}

/** Breaks text into lines no wider than `width`, between words where it can. */
export function wrap(text: string, fontSize: number, width: number): string[] {
  const fits = (line: string): boolean => textWidth(line, fontSize) <= width;
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    const pieces = fits(word) ? [word] : [...word];
    pieces.forEach((piece, index) => {
      const line = lines[lines.length - 1];
      const longer = line + (index === 0 && line !== "" ? " " : "") + piece;
      if (fits(longer)) lines[lines.length - 1] = longer;
      else lines.push(piece);
    });
  }
  return lines;
}
