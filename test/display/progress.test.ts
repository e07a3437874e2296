import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { progressBar } from "../../src/display/progress.js";
import { captureOutputs } from "./notebook.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function run(steps, millisecondsEach) {
  const bar = progressBar("<Training>", 1000);
  for (let step = 0; step < steps; step++) {
    vi.advanceTimersByTime(millisecondsEach);
    bar.advance(1, `step ${step}`);
  }
  bar.finish();
}

test("in a notebook, one output is updated a few times a second", () => {
  const outputs = captureOutputs();
  run(1000, 2);
  expect(outputs.map(({ update }) => update)).toEqual([false, ...Array(11).fill(true)]);
  expect(new Set(outputs.map(({ id }) => id)).size).toBe(1);
  expect(outputs[5].bundle["text/plain"]).toBe("<Training>: 500/1000 · 1 s left · step 499");
  expect(outputs[5].bundle["text/html"]).toContain("&lt;Training&gt;");
});

test("what is saved does not depend on the machine's speed, even when the work stops early", () => {
  const outputs = captureOutputs();
  run(400, 1);
  const fast = outputs.at(-1).bundle;
  run(400, 900);
  expect(outputs.at(-1).bundle).toEqual(fast);
  expect(fast["text/plain"]).toContain("400/1000");
});

test("with nothing to do, nothing is shown", () => {
  const outputs = captureOutputs();
  progressBar("Sweep", 0).finish();
  expect(outputs).toEqual([]);
});

test("a log gets a line every 15 seconds, with the time left", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  run(100, 600);
  expect(write.mock.calls).toHaveLength(6);
  expect(write.mock.calls[1][0]).toBe("<Training>: 25/1000 · 10 min left · step 24\n");
});
