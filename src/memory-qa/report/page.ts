import { type Html, html, htmlFigure, htmlPage, htmlTable } from "../../display/html.js";
import { type BenchmarkName, benchmarkNames, benchmarkTitles } from "../benchmarks/types.js";
import { holds, margin } from "../findings/claims.js";
import { plainAnswer } from "./answer.js";
import { departuresOf } from "./departures.js";
import { armTable, claimPlot, gainPlot, sizePlot, trainingPlot, typePlot, withInterval } from "./figures.js";
import { armNames, plan, type RunName } from "../experiment/plan.js";
import { publishedResults } from "../findings/reference.js";
import type { Claim, Results } from "../findings/results.js";
import { amongStoredRuns, modelSizeCaveat, modelSizePlot } from "./model-size.js";

/** One test question, and each arm's answer under the first seed. */
export interface Sample {
  type: string;
  question: string;
  answer: string;
  predictions: { Arm: string; Answer: string; F1: number }[];
}

const title = "Which training data teach a memory agent what?";
const badges = { supported: "good", contradicted: "bad", inconclusive: "unsure" };

/** One page that loads nothing. Without samples, it holds no benchmark text. */
// prettier-ignore
export async function experimentReport(results: Results, samples: readonly Sample[]): Promise<string> {
  const body = html`<h1>${title}</h1>
<p>The paper says that an agent does best when it trains on a mix of both benchmarks' questions. Here:</p>
<ul>${plainAnswer(results).map((sentence) => html`<li>${sentence}</li>`)}</ul>
<p class="muted">The experiment of He et al. (arXiv 2605.23067), with the <code>${results.policy}</code> policy${typeof results.settings.model === "string" ? ` (${results.settings.model})` : ""} and seeds ${results.seeds.join(", ")}.
Arm A trains on LoCoMo, C on LongMemEval, B on both, and base on nothing.</p>
${provenance(results)}
<h2>Verdicts</h2>
<ul>${results.claims.map((claim) => html`<li>${badge(claim)} ${claim.statement} <span class="muted">${claim.contrasts.length > 0 ? `Contrasts that hold: ${claim.contrasts.filter(holds).length} of ${claim.contrasts.length}.` : "The runs that it needs were not made."}</span></li>`)}</ul>
${await htmlFigure(claimPlot(results), `The paper claims that each of these is above 0. Its gain for B is over "the baseline", which may be base or A, so it stands beside both. It gives no intervals.`)}
<h2>Test scores</h2>
${await htmlFigure(gainPlot(results), "Arms are paired on questions and seeds. Intervals count both seeds and conversations as sources of error.")}
${htmlTable(armTable(results), { digits: 3 })}
<p class="muted">EM is exact match. Authors' F1: ${publishedResults().source} The policy and the protocol differ from ours, as listed below, so compare the patterns and not the levels.</p>
${results.policy === "lm" && results.data === "real" ? await htmlFigure(modelSizePlot(amongStoredRuns(results)), modelSizeCaveat) : ""}
${results.judge ? judgeSection(results.judge) : ""}
<h2>By question type</h2>
${await htmlFigure(typePlot(results), "The number of test questions is in brackets. These intervals are not corrected for there being many.")}
${htmlTable(typeTable(results), { digits: 3, caption: "F1, ours and (the authors'). A star marks a difference from base that survives Holm's correction over all arms and types." })}
<h2>The claims, contrast by contrast</h2>
<p>A claim is supported when all its intervals lie on the claimed side, and contradicted when one lies on the other side after Holm's correction. Otherwise it is inconclusive, which is not evidence of no effect.</p>
<p>Each contrast also has a finding, without that correction. It is <em>better</em> or <em>worse</em> when its 95% interval lies above or below the figure claimed, <em>equivalent</em> when it does not and its 90% interval is within ${margin} of that figure, and otherwise <em>unresolved</em>.</p>
${results.claims.filter(({ contrasts }) => contrasts.length > 0).map(claimSection)}
${results.training.A ? await trainingSection(results) : ""}
${results.training["A-60"] ? await controlsSection(results) : ""}
${results.policy === "external" ? "" : retrievalSection(results)}
${samples.length > 0 ? html`<h2>Sample answers</h2><p>The first two test questions of each type, under the first seed.</p>${samples.map(sampleSection)}` : ""}
<h2>Departures from the paper</h2>
<ul>${departuresOf(results).map((text) => html`<li>${text}</li>`)}</ul>
<details><summary>Settings: library ${results.library}, ${results.backend} backend</summary><pre>${JSON.stringify(results.settings, null, 2)}</pre></details>`;
  return htmlPage({ title: `${title} (${results.data} data)`, body });
}

// prettier-ignore
async function trainingSection(results: Results): Promise<Html> {
  return html`<h2>Training</h2>
${await htmlFigure(trainingPlot(results), "Each arm is rewarded on its own questions, so the levels are not comparable. Each point averages about 30 updates.")}`;
}

// prettier-ignore
async function controlsSection(results: Results): Promise<Html> {
  return html`<h2>Controls</h2>
${results.controlSeeds ? html`<p>The controls ran under seeds ${results.controlSeeds.join(", ")}, and are compared with the arms under the same seeds.</p>` : ""}
${await htmlFigure(trainingPlot(results, ["B", "B-unfiltered", "B-exact-match"]), "Arm B and its controls meet the same questions in the same order. The reward of B-exact-match is exact match, not F1.")}
${await htmlFigure(sizePlot(results), "A against C changes both the source and the number of questions. Here the source is fixed, and the updates grow with the number. Bands are 95% intervals.")}
${htmlTable(controlTable(results), { digits: 3 })}`;
}

// prettier-ignore
function retrievalSection(results: Results): Html {
  return html`<h2>Retrieval</h2>
${htmlTable(benchmarkNames.map((name) => ({ Benchmark: benchmarkTitles[name], ...Object.fromEntries(results.recall[name].map(({ k, recall }) => [`Top ${k}`, recall])) })), { digits: 3, caption: "Share of the test questions' evidence turns that are retrieved" })}`;
}

// prettier-ignore
function judgeSection({ model, arms }: NonNullable<Results["judge"]>): Html {
  const rows = benchmarkNames.flatMap((benchmark) => armNames.map((arm) => {
    const { mark, scored, unparseable } = arms[arm][benchmark];
    return { Benchmark: benchmarkTitles[benchmark], Arm: arm, Mark: mark ? withInterval(mark) : "none", Scored: scored, Unparseable: unparseable };
  }));
  return html`<h2>The judge</h2>
${htmlTable(rows, { caption: `Marks from 1 to 5, model-labelled by ${model}. A question with an unparseable reply under any seed is left out of that arm's mean.` })}`;
}

// prettier-ignore
function provenance({ data, sources, seeds }: Results): Html {
  const credit = "LoCoMo is by Maharana et al. (CC BY-NC 4.0), and LongMemEval by Wu et al. (MIT).";
  const caveat = "These figures exercise the pipeline, and say nothing about the real benchmarks.";
  return html`<div class="note"><p><strong>${data === "real" ? "Real" : "Generated"} data.</strong> ${data === "real" ? credit : caveat}</p>
<ul>${benchmarkNames.map((name) => html`<li>${benchmarkTitles[name]}: ${sources[name]}</li>`)}</ul>
${seeds.length === 1 ? html`<p><strong>One seed.</strong> The intervals count the questions' luck only, and are too narrow.</p>` : ""}</div>`;
}

// prettier-ignore
function badge({ verdict, contrasts }: Claim): Html {
  return html`<span class="badge ${badges[verdict]}">${contrasts.length > 0 ? verdict : "not tested"}</span>`;
}

// prettier-ignore
function claimSection(claim: Claim): Html {
  const rows = claim.contrasts.map((contrast) => ({
    Contrast: contrast.name,
    "Estimate [95% interval]": withInterval(contrast, { signed: contrast.threshold === 0 }),
    Claimed: `${contrast.claimed === "above" ? "above" : "not"} ${contrast.threshold}`,
    p: contrast.p < 0.001 ? "< 0.001" : contrast.p.toFixed(3),
    Finding: contrast.finding,
  }));
  return html`<h3><code>${claim.id}</code> ${badge(claim)}</h3>
<p>${claim.statement} <span class="muted">Published, with the 7B model: ${claim.published}.</span></p>
${htmlTable(rows)}`;
}

// prettier-ignore
function sampleSection({ type, question, answer, predictions }: Sample): Html {
  return html`<details><summary><span class="muted">${type}:</span> ${question}</summary>
<p>Gold answer: <strong>${answer}</strong></p>${htmlTable(predictions, { digits: 2 })}</details>`;
}

function typeTable({ arms }: Results): object[] {
  const published = publishedResults().arms;
  return benchmarkNames.flatMap((benchmark) =>
    Object.entries(arms.base[benchmark].byType).map(([type, { n }]) => {
      const cells = armNames.map((arm): [string, string] => {
        const { f1, p } = arms[arm][benchmark].byType[type];
        return [
          arm,
          `${f1.toFixed(3)}${p < 0.05 ? "*" : ""} (${published[arm][benchmark].byType[type].toFixed(3)})`,
        ];
      });
      return {
        Benchmark: benchmarkTitles[benchmark],
        Type: type,
        Questions: n,
        ...Object.fromEntries(cells),
      };
    }),
  );
}

function controlTable({ arms, controls, training }: Results): object[] {
  const scores: Results["controls"] = { ...arms, ...controls };
  const gainOf = (run: string, benchmark: BenchmarkName): string =>
    run in scores ? withInterval(scores[run][benchmark].gain, { signed: true }) : "not tested";
  return Object.entries(training).map(([run, { updates, reward, noVariance }]) => ({
    Run: `${run}: ${plan[run as RunName].about}`,
    Updates: updates,
    Reward: reward.mean,
    "No variance": noVariance.mean,
    "LoCoMo gain": gainOf(run, "locomo"),
    "LongMemEval gain": gainOf(run, "longmemeval"),
  }));
}
