import { settings, standardError } from "../host/process.js";
import { html, noMath } from "./markup.js";
import { inNotebook, oneLine, updatingDisplay } from "./output.js";

export interface ProgressBar {
  /** Counts `count` more units as done, one by default. The note stays until another replaces it. */
  advance(count?: number, note?: string): void;
  finish(): void;
}

interface View {
  /** The least time between two drawings. */
  pauseMs: number;
  draw(status: string, fraction: number, last: boolean): void;
}

/** Progress through `total` units of work: a bar under the cell in a notebook, and standard error elsewhere. */
export function progressBar(label: string, total: number): ProgressBar {
  // A sweep's workers share its terminal, and leave the progress to it.
  if (settings.ARL_PROGRESS === "0" || total === 0) return { advance() {}, finish() {} };
  const view = inNotebook()
    ? notebookView(label)
    : standardError.isTTY
      ? terminalView(label)
      : logView(label);
  const start = performance.now();
  let drawnAt = start;
  let done = 0;
  let latestNote = "";
  let finished = false;

  function draw(): void {
    drawnAt = performance.now();
    // The last drawing is saved with a notebook, so it holds nothing that depends on the machine's speed.
    const showTime = !finished && done > 0 && done < total;
    const left = showTime ? `${duration(((drawnAt - start) * (total - done)) / done)} left` : "";
    const status = [`${done}/${total}`, left, latestNote].filter((part) => part !== "").join(" · ");
    view.draw(status, Math.min(1, done / total), finished);
  }

  draw();
  return {
    advance(count = 1, note = latestNote) {
      if (finished) return;
      done += count;
      latestNote = note;
      if (performance.now() - drawnAt >= view.pauseMs) draw();
    },
    finish() {
      if (finished) return;
      finished = true;
      draw();
    },
  };
}

function notebookView(label: string): View {
  const show = updatingDisplay();
  return {
    pauseMs: 200,
    draw(status, fraction) {
      // prettier-ignore
      const bar = html`<div class="${noMath}">${label} <progress max="100" value="${Math.round(100 * fraction)}"></progress> ${status}</div>`;
      show({ "text/html": bar.markup, "text/plain": `${label}: ${status}` });
    },
  };
}

function terminalView(label: string): View {
  return {
    pauseMs: 100,
    draw(status, fraction, last) {
      const bar = "█".repeat(Math.round(20 * fraction)).padEnd(20, "░");
      // A line that wraps cannot be overwritten.
      const line = oneLine(`${label} ${bar} ${status}`).slice(0, (standardError.columns || 80) - 1);
      standardError.write(`\r${line}\x1b[K${last ? "\n" : ""}`);
    },
  };
}

function logView(label: string): View {
  return { pauseMs: 15_000, draw: (status) => standardError.write(`${oneLine(`${label}: ${status}`)}\n`) };
}

function duration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
