// What a chapter calls: `check` for an exercise, and `claim` for a statement about an experiment.

import { html, noMath, withCode } from "../../display/markup.js";
import { display } from "../../display/output.js";
import { settings } from "../../host/process.js";
import { InputError } from "../../io/errors.js";
import { exerciseById } from "../exercises/index.js";
import { judge, type Verdict } from "./judge.js";
import type { Answer } from "./trial.js";

/** Progress is read from these headings in learners' saved notebooks, so a change to one would lose it. */
const looks = {
  pass: { color: "#009E73", heading: "✓ Passed." },
  "not attempted": { color: "#8c959f", heading: "○ Not attempted." },
  fail: { color: "#D55E00", heading: "✗ Not yet." },
};

/**
 * Tries your function on many inputs, and shows the smallest on which it fails. It never stops the notebook,
 * except under ARL_CHECKS=strict or nbgrader's Validate button, where anything but a pass throws.
 */
export async function check(exerciseId: string, answer: Answer): Promise<void> {
  const exercise = exerciseById(exerciseId);
  if (typeof answer !== "function")
    throw new InputError(
      `check("${exerciseId}", …) takes your function itself. Pass its name, without calling it.`,
    );
  const { status, summary, mistake, example } = await judge(exercise, answer);
  const text = showNotice(looks[status], summary, mistake, example);
  const isStrict = settings.ARL_CHECKS === "strict" || settings.NBGRADER_EXECUTION !== undefined;
  if (status !== "pass" && isStrict) throw new Error(`${exerciseId}: ${text}`);
}

/** The result that an output's plain text reports, if the output is a check's. */
export function statusShownBy(text: string): Verdict["status"] | undefined {
  return (Object.keys(looks) as Verdict["status"][]).find((status) => text.startsWith(looks[status].heading));
}

/** Shows whether a statement about an outcome held in this run. Under ARL_CLAIMS=strict, a false one throws. */
export function claim(statement: string, holds: boolean): void {
  if (typeof holds !== "boolean") throw new InputError(`claim("${statement}", …) takes true or false.`);
  const look = holds
    ? { ...looks.pass, heading: "✓ Held in this run:" }
    : { ...looks.fail, heading: "✗ Did not hold in this run:" };
  const text = showNotice(look, statement);
  if (!holds && settings.ARL_CLAIMS === "strict") throw new Error(text);
}

/** Shows how a trainer did on a probe environment. Under ARL_CLAIMS=strict, a fault throws. */
export function showProbe(skill: string, fault?: string): void {
  const look = fault
    ? { ...looks.fail, heading: "✗ Probe failed." }
    : { ...looks.pass, heading: "✓ Probe passed." };
  const text = showNotice(look, skill, fault);
  if (fault && settings.ARL_CLAIMS === "strict") throw new Error(text);
}

/** Shows a line with a coloured edge and what follows it, and returns the same as plain text. */
function showNotice(
  { color, heading }: typeof looks.pass,
  summary: string,
  advice?: string,
  example?: string,
): string {
  const text = [`${heading} ${summary}`, advice, example].filter(Boolean).join("\n");
  // prettier-ignore
  const parts = [
    html`<div><strong>${heading}</strong> ${withCode(summary)}</div>`,
    advice && html`<div style="margin-top:6px"><strong>Likely cause:</strong> ${withCode(advice)}</div>`,
    example && html`<pre style="margin:6px 0 0;white-space:pre-wrap;background-color:transparent">${example}</pre>`,
  ];
  // prettier-ignore
  const box = html`<div class="${noMath}" style="border-left:4px solid ${color};padding:6px 12px;background-color:rgba(128,128,128,0.08)">${parts}</div>`;
  display({ "text/html": box.markup, "text/plain": text });
  return text;
}
