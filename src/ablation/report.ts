// A sweep's files: the page, the plot, and the tables.
import { html, htmlFigure, htmlPage, htmlTable } from "../display/html.js";
import { svgToPng } from "../display/png.js";
import { figureToSvg } from "../display/svg.js";
import { join } from "../host/paths.js";
import { byteOrderMarkFor, csvRows, csvText } from "../io/csv-text.js";
import { writeWhole } from "../io/write.js";
import { chunks } from "../runtime/collections.js";
import { type Ablation, mostPlotted } from "./ablation.js";
import { type Axis, measureTitles } from "./curves.js";

export interface View {
  /** What plot.svg and the report's first plot show. Default "reward". */
  measure?: string;
  /** Default "samples", the budget that the arms share. */
  against?: Axis;
}

export async function writeReport(ablation: Ablation, folder: string, view: View): Promise<void> {
  const { runs } = ablation.record;
  const figure =
    ablation.measures.length > 0 ? ablation.plot(view.measure, view.against) : ablation.differencePlot();
  const svg = await figureToSvg(figure);
  const runRows = runs.map((run) => {
    const { status, score, error = "", history } = run;
    const samples = history.at(-1)?.samples ?? 0;
    return { ...ablation.identify(run), status, score, updates: history.length, samples, error };
  });
  // In pieces, since all the rows would not fit in one string.
  function* curves(): Generator<string> {
    const pieces = runs.flatMap((run) => chunks(run.history, 1000).map((history) => ({ ...run, history })));
    yield byteOrderMarkFor(JSON.stringify([runRows, ablation.measures]));
    for (const [index, piece] of pieces.entries())
      yield csvRows(ablation.curveRows(piece), { header: index === 0 });
  }
  const files = {
    "runs.csv": csvText(runRows, { header: true }),
    "curves.csv": curves(),
    "plot.svg": svg,
    "plot.png": await svgToPng(svg),
    "report.html": await sweepPage(ablation, view),
  };
  for (const [name, contents] of Object.entries(files)) await writeWhole(join(folder, name), contents);
}

// prettier-ignore
async function sweepPage(ablation: Ablation, { measure = "reward", against }: View): Promise<string> {
  const { title, task, score, seeds, samples, arms, library, backend, runs } = ablation.record;
  const varies = (name: string): boolean => new Set(runs.flatMap(({ history }) => history.flatMap((update) => update[name] ?? []))).size > 1;
  const curve = (name: string): ReturnType<typeof htmlFigure> =>
    htmlFigure(ablation.plot(name, against), `${measureTitles[name]} during training: the mean over the seeds that finished.`);
  const others = [];
  for (const name of ablation.measures.filter((each) => each !== measure && varies(each))) others.push(await curve(name));
  const notes = [...new Set(arms.flatMap(({ about }) => about ?? []))];
  const body = html`<h1>${title}</h1>
<p>Every arm ran on <code>${task}</code> with the seeds ${seeds.join(", ")}, and sampled ${samples} episodes with each. ${notes.join(" ")}</p>
${ablation.warnings.length > 0 ? html`<div class="note"><ul>${ablation.warnings.map((warning) => html`<li>${warning}</li>`)}</ul></div>` : ""}
${ablation.measures.length > 0 ? await curve(measure) : ""}
<h2>After training</h2>
${htmlTable(ablation.table(), { caption: `${score}, with 95% intervals over seeds` })}
<p class="muted">IQM is the mean of the middle half of the seeds. Differences are from the first arm, paired by seed; a star marks those that
survive Holm's correction. P(better) is the chance that a run of this arm beats a run of the first.</p>
${ablation.arms.some(({ difference }) => difference) ? await htmlFigure(ablation.differencePlot(), "These intervals are not corrected for there being several.") : ""}
${others.length > 0 ? html`<h2>Other measures</h2>${others}` : ""}
<h2>Settings</h2>
<p class="muted">Library ${library}, ${backend} backend.${arms.length > mostPlotted && " The settings of the later arms are in sweep.json."}</p>
${arms.slice(0, mostPlotted).map(({ label, config }) => html`<details><summary>${label}</summary><pre>${JSON.stringify(config, null, 2)}</pre></details>`)}`;
  return htmlPage({ title, body });
}
